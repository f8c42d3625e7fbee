package dev.federation.server.core.scheduling.request;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.facts.ObjectRef;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How one cluster's copy of a bundle differs from what was submitted.
 *
 * @param overrides the indexes of the Placement's overrides that apply in the cluster
 * @param replicas by pod set id: the cluster's share of a divided runnable, or the count that an autoscaler has set
 * @param omitted the ids of the Helm hooks that do not run for the event (such as install) in that cluster
 * @param oneRunAtATime the ids of the CronJobs whose runs must not overlap there, so that they stay within a quota
 */
public record ClusterOverrides(
        List<Integer> overrides, Map<String, Integer> replicas, Set<String> omitted, Set<String> oneRunAtATime) {
    public static final ClusterOverrides WHOLE = new ClusterOverrides(List.of(), Map.of(), Set.of());

    private static final String ONE_RUN = "-forbid";

    public ClusterOverrides {
        replicas = Map.copyOf(replicas);
        oneRunAtATime = requireNonNullElse(oneRunAtATime, Set.of());
    }

    public ClusterOverrides(List<Integer> overrides, Map<String, Integer> replicas, Set<String> omitted) {
        this(overrides, replicas, omitted, Set.of());
    }

    public ClusterOverrides withOneRunAtATime(Set<String> cronJobs) {
        return new ClusterOverrides(overrides, replicas, omitted, cronJobs);
    }

    public ClusterOverrides withReplicas(Map<String, Integer> counts) {
        return new ClusterOverrides(overrides, counts, omitted, oneRunAtATime);
    }

    /**
     * A CronJob whose runs must not overlap gets a different digest, so that its agent sees the change as an update.
     */
    public NamedObject withConcurrency(NamedObject object) {
        String digest = object.digest();
        if (oneRunAtATime.contains(object.ref().id()) == digest.endsWith(ONE_RUN)) {
            return object;
        }
        return object.withDigest(
                digest.endsWith(ONE_RUN) ? digest.substring(0, digest.length() - ONE_RUN.length()) : digest + ONE_RUN);
    }

    public boolean omits(ObjectRef object) {
        return omitted.contains(object.id());
    }
}
