package dev.federation.agent.reconcile.shared;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.document.PodSpecReferences;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.ObjectRef;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.node.ObjectNode;

/**
 * The attempts that have runnables or pods in the cluster but no order: strays, and workloads that are held after a
 * restore. Only their pods show which companions they need.
 */
public final class AttemptsWithoutOrder {
    private static final Set<String> FINISHED = Set.of("Succeeded", "Failed");

    private final Set<AttemptId> attempts = ConcurrentHashMap.newKeySet();

    public void set(AttemptId attempt, boolean unordered) {
        if (unordered) {
            attempts.add(attempt);
        } else {
            attempts.remove(attempt);
        }
    }

    /** Whether a live pod of such an attempt names the companion. Reads the cluster only if there are such attempts. */
    public boolean anyPodUses(MemberCluster cluster, String namespace, ObjectRef companion) {
        if (attempts.isEmpty() || !PodSpecReferences.isNamedInPodSpecs(companion)) {
            return false;
        }
        ListQuery pods =
                new ListQuery(ResourceType.POD, namespace, Map.of(Marks.FEDERATION, cluster.federationId()), Map.of());
        return cluster.kubeApi().list(pods).stream()
                .anyMatch(pod -> isLiveWithoutOrder(pod) && PodSpecReferences.uses(pod.path("spec"), companion));
    }

    private boolean isLiveWithoutOrder(ObjectNode pod) {
        ObservedMetadata found = ObservedMetadata.of(pod);
        AttemptId attempt = found.attempt();
        return attempt != null
                && attempts.contains(attempt)
                && !found.terminating()
                && !FINISHED.contains(pod.at("/status/phase").stringValue(""));
    }
}
