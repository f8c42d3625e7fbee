package dev.federation.server.core.workload;

import static java.util.Objects.requireNonNull;

import dev.federation.api.model.placement.Spread;
import dev.federation.server.core.scheduling.RejectionSummary;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What follows from the {@link ClusterPermit}s of a workload. Two of its revisions may have them: the latest, and the
 * previous, of which lost copies are still made. {@link JobChecks} changes them.
 */
final class ClusterPermits {
    private ClusterPermits() {}

    /** A cluster whose Jobs a revision is waiting for. */
    record Awaited(Revision revision, ClusterPermit permit) {
        String cluster() {
            return permit.cluster();
        }

        CheckState check() {
            return permit.current().orElseThrow();
        }

        Instant deadline() {
            return requireNonNull(permit.deadline());
        }

        CheckRequest question(Workload workload) {
            CheckRule rule = check().rule();
            return new CheckRequest(
                    workload.id(),
                    workload.key(),
                    revision.number(),
                    rule.name(),
                    rule.edition(),
                    cluster(),
                    deadline(),
                    permit.number(),
                    permit.failover());
        }
    }

    static Permit permitOf(Workload workload, Revision revision) {
        return isLatest(workload, revision)
                ? workload.permit()
                : Optional.ofNullable(workload.permit().previous()).orElse(Permit.NO_CHECKS);
    }

    static boolean isLatest(Workload workload, Revision revision) {
        return revision.number() == workload.revision().number();
    }

    /** Whether the revision needs no further Job to go to the cluster. */
    static boolean admit(Workload workload, Revision revision, String cluster) {
        return permitOf(workload, revision).jobs().isEmpty()
                || havePassed(workload, revision, cluster)
                || workload.attemptIn(cluster)
                        .filter(attempt ->
                                attempt.isAt(revision) || workload.rollout().reverting())
                        .isPresent();
    }

    static boolean havePassed(Workload workload, Revision revision, String cluster) {
        return permitOf(workload, revision)
                .in(cluster)
                .filter(ClusterPermit::hasPassed)
                .isPresent();
    }

    static List<Awaited> awaited(Workload workload) {
        return revisions(workload)
                .flatMap(revision -> awaited(workload, revision).stream())
                .toList();
    }

    static List<Awaited> awaited(Workload workload, Revision revision) {
        return permitOf(workload, revision).clusters().stream()
                .filter(one -> one.deadline() != null && mayGo(workload, revision, one.cluster()))
                .map(one -> new Awaited(revision, one))
                .toList();
    }

    static Stream<Revision> revisions(Workload workload) {
        return Stream.concat(
                Stream.of(workload.revision()),
                Stream.ofNullable(workload.rollout().previous()));
    }

    /**
     * Whether the revision stays out of the queue for its Jobs. It would otherwise be given other clusters, and run
     * Jobs there too. A duplicate stays in the queue, since it wants every cluster anyway.
     */
    static boolean block(Workload workload, Revision revision) {
        return awaited(workload).stream()
                .filter(one -> one.revision().content().placement().replicas() != Spread.DUPLICATED)
                .anyMatch(one -> isLatest(workload, revision) || !isLatest(workload, one.revision()));
    }

    /** By name, the clusters that the revision cannot go to, because a Job runs or has failed there. */
    static Map<String, String> closed(Workload workload, Revision revision) {
        Map<String, String> closed = new HashMap<>();
        awaited(workload, revision)
                .forEach(one -> closed.put(
                        one.cluster(), "Waiting for check " + one.check().name()));
        for (ClusterPermit one : permitOf(workload, revision).clusters()) {
            one.failure().ifPresent(check -> closed.put(one.cluster(), Permitting.told(check)));
        }
        return closed;
    }

    /** The cluster whose Jobs have just passed, until the revision has gone there. */
    static Optional<String> cleared(Workload workload, Revision revision) {
        return permitOf(workload, revision)
                .lastCluster()
                .filter(one -> one.hasPassed() && awaited(workload, revision).isEmpty())
                .map(ClusterPermit::cluster)
                .filter(cluster -> mayGo(workload, revision, cluster)
                        && workload.presenceIn(cluster)
                                .filter(there -> there.isAt(revision) && there.goal() != Order.Goal.HOLD)
                                .isEmpty());
    }

    /**
     * Whether the rollout stays halted for a Job that failed. A bundle that keeps together can make up for that in
     * another cluster, and then the halt ends like any other.
     */
    static boolean keepHalted(Workload workload) {
        return workload.rollout().halt() != null
                && workload.permit().clusters().stream()
                        .anyMatch(one -> one.failure().isPresent())
                && (workload.placement().replicas() != Spread.TOGETHER
                        || workload.attempts().isEmpty());
    }

    static Optional<PendingReason> holdup(Workload workload) {
        List<String> waits = awaited(workload).stream()
                .map(one -> "check " + one.check().describe() + " in " + one.cluster())
                .sorted()
                .toList();
        return waits.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        new PendingReason(PendingReason.CHECKS_PENDING, "Waiting for " + RejectionSummary.some(waits)));
    }

    /** Whether the revision could go to the cluster if its Jobs passed there. */
    private static boolean mayGo(Workload workload, Revision revision, String cluster) {
        boolean latest = isLatest(workload, revision);
        boolean inUse = workload.kept()
                        .filter(kept -> kept.number() == revision.number())
                        .isPresent()
                || (latest
                        && workload.isLive()
                        && workload.permit().hasPassed()
                        && workload.rollout().halt() == null);
        boolean hasItsCluster = revision.content().placement().replicas() == Spread.TOGETHER
                && workload.staying().stream()
                        .anyMatch(attempt -> attempt.stands() && (!latest || attempt.isAt(revision)));
        boolean leaving = workload.attemptIn(cluster).map(Attempt::departure).isPresent();
        return inUse && !workload.deleting() && !hasItsCluster && !leaving;
    }
}
