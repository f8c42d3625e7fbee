package dev.federation.lab.e2e.differential;

import static dev.federation.lab.e2e.differential.Documents.named;
import static dev.federation.lab.e2e.differential.Vocabulary.NAMESPACES;
import static dev.federation.lab.e2e.differential.Vocabulary.PRIORITY_CLASSES;

import java.util.List;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** One cluster that is different in each round. No controller runs in it, so it holds still in between. */
final class ChangingCluster {
    private final ChangingNodes nodes;
    private final ChangingResidents residents;
    private final ChangingStorage storage;
    private final ChangingPolicies policies;

    ChangingCluster(Dice dice, KubeApi kube) {
        nodes = new ChangingNodes(dice, kube);
        residents = new ChangingResidents(dice, kube);
        storage = new ChangingStorage(dice, kube, new RandomLabels(dice));
        policies = new ChangingPolicies(dice, kube, new RandomLabels(dice));
        NAMESPACES.forEach(kube::createNamespace);
        for (String name : PRIORITY_CLASSES) {
            kube.create("/apis/scheduling.k8s.io/v1/priorityclasses", named(name, "value", name.length()));
        }
        storage.change(true);
    }

    /** Residents are admitted under the last round's policies, which the API server is known to have seen. */
    void change() {
        nodes.change();
        residents.change();
        storage.change(false);
        policies.change();
    }

    /** Tells the pods whose namespace has a quota now. */
    Predicate<JsonNode> underQuota() {
        List<String> namespaces = policies.namespacesWithQuotas();
        return pod -> namespaces.contains(pod.at("/metadata/namespace").asString());
    }

    void removeQuotas() {
        policies.removeQuotas();
    }
}
