package dev.federation.server.core.workload;

import dev.federation.api.wire.MarkedObject;
import dev.federation.api.wire.Report;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Something that happens to a workload. Runnables are given by {@link ObjectRef#id()}. */
public sealed interface Event {
    /**
     * A bundle was sent under the workload's name.
     *
     * @param request the digest of its idempotency key
     * @param rollbackTo the earlier revision that the spec was taken from
     */
    record Submitted(
            WorkloadSpec spec,
            boolean rerun,
            @Nullable String request,
            @Nullable Integer rollbackTo) implements Event {
        public Submitted(WorkloadSpec spec, boolean rerun, @Nullable String request) {
            this(spec, rerun, request, null);
        }
    }

    /** A user wants the workload stopped. If a revision is given, it must be the latest. */
    record Cancelled(@Nullable Integer revision, String by) implements Event {}

    /** With {@code force}, the workload is forgotten without waiting for its clusters. */
    record Deleted(boolean force) implements Event {}

    /** A user wants the workload in another cluster; with {@code force}, even if the old copy may still run. */
    record Rescheduled(boolean force) implements Event {}

    /**
     * The scheduler chose a cluster, or found room for an update. It comes once for each cluster.
     *
     * @param lastLostNumber no new attempt or {@link ClusterPermit} may have a number up to this one
     */
    record Placed(String cluster, int revision, Fitting fitting, int lastLostNumber) implements Event {}

    /** The scheduler placed nothing. There is no reason if the workload is spread, and lacks nothing for now. */
    record NotPlaced(@Nullable PendingReason why) implements Event {}

    /** The pods of an attempt that has not been sent yet should go to these nodes, by runnable. */
    record NodesPreferred(String cluster, Map<String, List<String>> preferredNodes) implements Event {}

    /** The room that is held for the permit is needed, by the workload itself or by a check's Job. */
    record HoldEnded(String why) implements Event {}

    /** The time has come that {@link Deadlines#next} named. */
    record DeadlinePassed() implements Event {}

    /** The logs of this finished attempt no longer depend on its cluster. */
    record LogsStored(int attempt) implements Event {}

    /** News of the checks. {@link ChecksDefined} follows each submission in the same turn. */
    sealed interface AboutChecks extends Event {}

    /** These are now the checks of the workload's namespace. */
    record ChecksDefined(List<CheckRule> rules) implements AboutChecks {}

    /** Someone answered an external check. */
    record Answered(int revision, String check, CheckResult result) implements AboutChecks {}

    /** A check that the server runs has a result. */
    record CheckReported(CheckRequest request, CheckResult result) implements AboutChecks {}

    record Reported(String cluster, Report report) implements Event {
        /** Empty if the report is about an attempt that the workload no longer has. */
        public Optional<Attempt> subjectIn(Workload workload) {
            return workload.existingIn(cluster)
                    .filter(one -> one.number() == report.attempt().number());
        }
    }

    record ClusterUnseen(String cluster, Instant lastSeen) implements Event {}

    /** The workload is to leave the cluster, if {@link EvictionRules} lets it. */
    record Evicted(String cluster, EvictionReason why) implements Event {}

    /** The cluster is ready, which may take away the reason for an eviction. */
    record ClusterUsable(String cluster, boolean cordoned) implements Event {}

    /** These are the cluster's labels now. */
    record ClusterLabelled(String cluster, Map<String, String> labels) implements Event {}

    /** The namespace's {@code clusterSelector} no longer selects the cluster. */
    record ClusterExcluded(String cluster) implements Event {}

    /** The namespace's quota has changed, and these CronJobs in the cluster must now have one run at a time. */
    record RunsLimited(String cluster, Set<String> cronJobs) implements Event {}

    /** The cluster was taken out of the fleet. */
    record ClusterRemoved(String cluster) implements Event {}

    /** The workload was loaded from a database that came out of a backup. */
    record Restored() implements Event {}

    /** The cluster has these runnables of the workload, and these of the other objects that its bundles name. */
    record Surveyed(String cluster, List<MarkedObject> runnables, List<MarkedObject> companions) implements Event {
        public Set<Integer> attemptNumbers() {
            return runnables.stream().map(object -> object.attempt().number()).collect(Collectors.toSet());
        }
    }

    /** Someone vouches that the workload may go on from the backup. */
    record Resumed(String by) implements Event {}
}
