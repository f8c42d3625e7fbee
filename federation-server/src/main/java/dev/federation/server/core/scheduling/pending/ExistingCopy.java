package dev.federation.server.core.scheduling.pending;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.PodSet;
import dev.federation.api.label.LabelSelector;
import dev.federation.server.core.scheduling.request.ClusterOverrides;
import dev.federation.server.core.scheduling.request.NamedObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What a workload has in one cluster, and is to keep there.
 *
 * @param available whether it is all there, and its services are rolled out
 * @param objects those of its revision, and those of earlier ones that may still be there
 * @param replicas by runnable id, as they were ordered
 * @param idle by runnable id, those of its replicas that are not ready or are going, where that bears on a division
 * @param samePods the ids of the Deployments and ReplicaSets whose pods the revision leaves as they are
 * @param pinned by runnable id, what service affinity required
 */
public record ExistingCopy(
        String cluster,
        AttemptId attempt,
        State state,
        boolean available,
        ClusterOverrides cut,
        List<NamedObject> objects,
        Map<String, Integer> replicas,
        Map<String, Integer> idle,
        Set<String> samePods,
        Map<String, LabelSelector> pinned) {
    /** How it stands to the revision that is looking for clusters. */
    public enum State {
        CURRENT,
        OUTDATED,
        /** It is not to be given that revision. */
        FIXED,
        /** It is being taken back. Its replicas go to no other cluster until it has gone, and make up for none. */
        GOING
    }

    /**
     * If these runnables only grow, or only shrink, the pods that they add. Those that run need not fit again, as on a
     * node that has been cordoned since.
     */
    Optional<List<PodSet>> added(List<PodSet> changed, ClusterOverrides next) {
        List<PodSet> growth = new ArrayList<>();
        boolean anyShrinks = false;
        for (PodSet pods : changed) {
            if (!samePods.contains(pods.ref().id()) || !cut.overrides().equals(next.overrides())) {
                return Optional.empty();
            }
            int more = pods.replicas() - replicas.getOrDefault(pods.ref().id(), 0);
            anyShrinks |= more < 0;
            if (more > 0) {
                growth.add(pods.withReplicas(more));
            }
        }
        return anyShrinks && !growth.isEmpty() ? Optional.empty() : Optional.of(growth);
    }
}
