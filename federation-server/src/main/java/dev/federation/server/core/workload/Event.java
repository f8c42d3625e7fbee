package dev.federation.server.core.workload;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.MarkedObject;
import dev.federation.api.wire.Report;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Something that happens to a workload. Runnables are given by {@link ObjectRef#id()}. */
public sealed interface Event {
    /**
     * A bundle was sent under its name.
     *
     * @param request the digest of its idempotency key
     * @param rollbackTo the earlier revision that the content was taken from
     */
    record Submitted(
            WorkloadSpec content,
            boolean rerun,
            @Nullable String request,
            @Nullable Integer rollbackTo) implements Event {
        public Submitted(WorkloadSpec content, boolean rerun, @Nullable String request) {
            this(content, rerun, request, null);
        }

        Submitted with(WorkloadSpec other) {
            return new Submitted(other, rerun, request, rollbackTo);
        }
    }

    /** Its user wants it stopped, provided that it is at this revision if one is given. */
    record Cancelled(@Nullable Integer revision, String by) implements Event {}

    /** The logs of this attempt, which has finished, no longer depend on its cluster. */
    record LogsStored(int attempt) implements Event {}

    /** With {@code force}, it goes without waiting for its clusters. */
    record Deleted(boolean force) implements Event {}

    /** Its user wants it elsewhere; with {@code force}, even if the old copy may still run. */
    record Rescheduled(boolean force) implements Event {}

    /**
     * The scheduler chose a cluster, or found room for an update in the one where it runs. For a race, or a bundle
     * that is spread, this comes once for each cluster.
     */
    record Placed(String cluster, int revision, Fitting fitting) implements Event {}

    /** These are now the checks of its namespace. */
    record ChecksDefined(List<CheckRule> rules) implements Event {}

    /** Someone answered an external check. */
    record Answered(int revision, String check, CheckResult verdict) implements Event {}

    /** A check that the server asks has spoken. */
    record Judged(CheckRequest question, CheckResult verdict) implements Event {}

    /** The room that is held for its permit is needed, by itself or by a check's Job. */
    record HoldEnded(String why) implements Event {}

    /** It was not placed. There is no reason if it is spread, and has all that it can ask for now. */
    record Parked(@Nullable PendingReason why) implements Event {}

    /** The time has come that {@link Needs#deadline} named. */
    record DeadlinePassed() implements Event {}

    /** It was loaded from a database that came out of a backup. */
    record Restored() implements Event {}

    /** The cluster holds these runnables of it, and these of the companions that it names. */
    record Surveyed(String cluster, List<MarkedObject> objects) implements Event {}

    /** Someone vouches that it may go on from the backup. */
    record Resumed(String by) implements Event {}

    /** Something that happens to its attempt in one cluster. */
    sealed interface InCluster extends Event {
        String cluster();
    }

    /** Its pods should go to these nodes, by runnable. Only for an attempt that has not been sent yet. */
    record Steered(String cluster, Map<String, List<String>> preferredNodes) implements InCluster {}

    record Reported(String cluster, Report report) implements InCluster {}

    record ClusterUnseen(String cluster, Instant lastSeen) implements InCluster {}

    /** It is to leave the cluster, if it is of a kind that may. */
    record Evicted(String cluster, EvictionReason why) implements InCluster {}

    /** The cluster is ready, which may take away the reason to leave it. */
    record ClusterUsable(String cluster, boolean cordoned) implements InCluster {}

    /** These are the cluster's labels now. */
    record ClusterLabelled(String cluster, Map<String, String> labels) implements InCluster {}

    /** Its namespace's {@code clusterSelector} no longer selects the cluster. */
    record ClusterExcluded(String cluster) implements InCluster {}

    /** Its namespace's quota has changed, and these CronJobs there are now to have one run at a time. */
    record RunsLimited(String cluster, Set<String> cronJobs) implements InCluster {}

    /** The cluster was taken out of the fleet. */
    record ClusterRemoved(String cluster) implements InCluster {}
}
