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
 * What a workload already has in one cluster.
 *
 * @param available whether all its objects exist, and its services are rolled out
 * @param cancelled whether it has a cancelled update, which the queued revision undoes
 * @param objects those of the copy's revision, and those of earlier revisions that may still be there
 * @param replicas by pod set id, as they were ordered
 * @param idle by pod set id, how many replicas are unready or being removed; set only where a division needs it
 * @param samePods the ids of the Deployments and ReplicaSets whose pods the queued revision does not change
 * @param pinned by pod set id, the node labels that service affinity required
 */
public record ExistingCopy(
        String cluster,
        AttemptId attempt,
        State state,
        boolean available,
        boolean cancelled,
        ClusterOverrides overrides,
        List<NamedObject> objects,
        Map<String, Integer> replicas,
        Map<String, Integer> idle,
        Set<String> samePods,
        Map<String, LabelSelector> pinned) {
    /** How the copy relates to the queued revision. */
    public enum State {
        CURRENT,
        OUTDATED,
        /** The copy must not be updated to the queued revision. */
        FIXED,
        /**
         * The copy is being withdrawn. Its replicas move to no other cluster until it is gone, and do not count as
         * replacements for other replicas.
         */
        GOING
    }

    /**
     * The pods to add, if the changed runnables only scale, and all in one direction; otherwise empty. Running pods
     * then need not fit again, which they might not if their node has been cordoned since.
     */
    Optional<List<PodSet>> added(List<PodSet> changed, ClusterOverrides next) {
        List<PodSet> growth = new ArrayList<>();
        boolean anyShrinks = false;
        for (PodSet pods : changed) {
            if (!samePods.contains(pods.id()) || !overrides.overrides().equals(next.overrides())) {
                return Optional.empty();
            }
            int more = pods.replicas() - replicas.getOrDefault(pods.id(), 0);
            anyShrinks |= more < 0;
            if (more > 0) {
                growth.add(pods.withReplicas(more));
            }
        }
        return anyShrinks && !growth.isEmpty() ? Optional.empty() : Optional.of(growth);
    }
}
