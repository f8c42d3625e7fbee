package dev.federation.server.core.scheduling.request;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.facts.ObjectRef;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How one cluster's copy of a bundle differs from what was written.
 *
 * @param overrides the indexes of those that apply there
 * @param replicas by runnable id: the cluster's share of a divided one, or what an autoscaler has made of one
 * @param omitted the ids of the Helm hooks that are for another event than the one in that cluster
 * @param oneRunAtATime the ids of the CronJobs whose runs must not overlap there, lest they pass a quota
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

    /** A CronJob whose runs must not overlap has a digest of its own, so that to its agent the change is an update. */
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
