package dev.federation.server.core.workload;

import java.util.Optional;
import java.util.stream.Stream;

/** Which attempts may leave a cluster that is lost or drained. */
public final class EvictionRules {
    private EvictionRules() {}

    /** Why the attempt stays although its cluster is lost or drained; empty if it may leave. */
    public static Optional<String> objection(Workload workload, Attempt attempt, EvictionReason why) {
        if (workload.isOnHold()) {
            return Optional.of("It came out of a backup, and its state is not confirmed");
        }
        WorkloadSpec spec = workload.revisionToServe().map(Revision::spec).orElse(null);
        if (spec == null) {
            return Optional.of(workload.deleting() ? "It is being deleted" : "Its revision has ended");
        }
        if (why == EvictionReason.DRAINED && attempt.finishes()) {
            return Optional.of("It is left to finish");
        }
        if (why == EvictionReason.LOST && wouldFailOverUnasked(workload, attempt)) {
            return Optional.of("A revision that may not fail over would take its place");
        }
        // Nothing replaces a lost duplicate. Evicting it only means that rollouts stop waiting for it.
        boolean notReplaced = why == EvictionReason.LOST && spec.policy().usesEveryCluster() && !spec.finishes();
        return notReplaced ? Optional.empty() : spec.whyNoFailover(why == EvictionReason.DRAINED && attempt.isSeen());
    }

    /** Whether the attempt is a duplicate in a lost cluster. It is left alone, since an outage deletes nothing. */
    public static boolean awaitsReturn(Workload workload, Attempt attempt) {
        return attempt.eviction() == EvictionReason.LOST && isDuplicated(workload) && !attempt.finishes();
    }

    public static boolean isDuplicated(Workload workload) {
        return workload.revisionToServe().orElse(workload.revision()).policy().usesEveryCluster();
    }

    /**
     * Whether a revision that may not fail over could replace the lost attempt. If the attempt's own revision allowed
     * failover, a failover that has begun goes on.
     */
    public static boolean wouldFailOverUnasked(Workload workload, Attempt lost) {
        WorkloadSpec there = lost.spec();
        Stream<Revision> latest = workload.isLive() ? Stream.of(workload.revision()) : Stream.empty();
        return (there.policy().usesEveryCluster() || there.whyNoFailover().isPresent())
                && Stream.concat(workload.revisionToServe().stream(), latest)
                        .filter(revision -> !revision.policy().usesEveryCluster() || there.finishes())
                        .anyMatch(revision -> revision.spec().whyNoFailover().isPresent());
    }
}
