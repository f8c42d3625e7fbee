package dev.federation.lab.e2e.differential;

import static dev.federation.lab.e2e.differential.Documents.named;
import static dev.federation.lab.e2e.differential.Documents.object;
import static dev.federation.lab.e2e.differential.Vocabulary.REQUIRED;

import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Shows that a watcher has caught up. Each kind has a watch of its own, in order, so one object of each kind is written
 * last, and there is a pod that fits only for whoever has seen them all.
 */
final class Sentinel {
    private static final String NAME = "sentinel";
    private static final String TICKETS = "example.com/tickets";

    private final KubeApi kube;
    private int round;

    /** Call it before the agent starts: a LimitRange or quota shows that it is stale, but not that it is missing. */
    Sentinel(KubeApi kube) {
        this.kube = kube;
        kube.createNamespace(NAME);
        kube.create("/api/v1/nodes", named(NAME, "spec", object("unschedulable", true)));
        kube.create(
                KubeApi.podsIn(NAME), named(NAME, "spec", object("nodeName", NAME, "containers", containers(null))));
        kube.create(ChangingPolicies.limitRangesIn(NAME), limitRange());
        kube.create(ChangingPolicies.quotasIn(NAME), named(NAME, "spec", object("scopes", List.of("Terminating"))));
        allowTickets();
    }

    void advance() {
        String last = name();
        round++;
        ObjectNode label = object("metadata", object("labels", object(NAME, name())));
        kube.patch("/api/v1/namespaces/" + NAME, label);
        kube.patch(KubeApi.podsIn(NAME) + "/" + NAME, label);
        kube.patch("/api/v1/nodes/" + NAME, label);
        kube.patch(
                "/api/v1/nodes/" + NAME + "/status",
                object("status", object("allocatable", object("pods", 2, TICKETS, round))));
        kube.update(ChangingPolicies.limitRangesIn(NAME) + "/" + NAME, limitRange());
        allowTickets();
        kube.replace(ChangingPolicies.RUNTIMES, name(), named(name(), "handler", "runc"));
        kube.delete(ChangingPolicies.RUNTIMES, last);
        addStorage();
    }

    /** With a deadline it is subject to the quota, and must not really be created. */
    ObjectNode pod(boolean withDeadline) {
        ObjectNode selector = object("matchLabels", object(NAME, name()));
        ObjectNode term = object("topologyKey", NAME, "labelSelector", selector, "namespaceSelector", selector);
        ObjectNode spec = object(
                "containers", containers(object("limits", object(TICKETS, round))),
                "tolerations", List.of(object("operator", "Exists")),
                "affinity", object("podAffinity", object(REQUIRED, List.of(term))),
                "runtimeClassName", name(),
                "volumes", List.of(object("name", "v", "persistentVolumeClaim", object("claimName", name()))),
                "activeDeadlineSeconds", withDeadline ? 60 : null);
        return object(
                "apiVersion", "v1", "kind", "Pod", "metadata", object("name", name(), "namespace", NAME), "spec", spec);
    }

    private void addStorage() {
        ObjectNode size = object("storage", "1Gi");
        ObjectNode offer = object("storageClassName", name(), "accessModes", List.of("ReadWriteOnce"));
        ObjectNode volume = offer.deepCopy().setAll(object("capacity", size, "hostPath", object("path", "/data")));
        ObjectNode claim = offer.deepCopy().set("resources", object("requests", size));
        kube.create(
                ChangingStorage.CLASSES,
                named(
                        name(),
                        "provisioner",
                        "kubernetes.io/no-provisioner",
                        "volumeBindingMode",
                        "WaitForFirstConsumer"));
        kube.replace(
                ChangingStorage.VOLUMES, name(), named(name(), "spec", volume, "status", object("phase", "Available")));
        kube.create(ChangingStorage.claimsIn(NAME), named(name(), "spec", claim));
    }

    private void allowTickets() {
        String entry = "requests." + TICKETS;
        kube.patch(
                ChangingPolicies.quotasIn(NAME) + "/" + NAME + "/status",
                object("status", object("hard", object(entry, round), "used", object(entry, 0))));
    }

    private ObjectNode limitRange() {
        return named(NAME, "spec", object("limits", List.of(object("type", "Pod", "max", object(TICKETS, round)))));
    }

    private String name() {
        return NAME + "-" + round;
    }

    private static List<ObjectNode> containers(JsonNode resources) {
        return List.of(object("name", "c", "image", "app", "resources", resources));
    }
}
