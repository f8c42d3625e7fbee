package dev.federation.server.core.workload;

import static java.util.Objects.requireNonNull;

import dev.federation.api.rest.CheckType;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Which checks a workload is waiting for. The previous revision can wait too, when it is to replace a lost copy. */
public final class Permits {
    private Permits() {}

    /** A revision that waits for the Jobs of its checks in one cluster. */
    public record JobWait(Revision revision, ClusterPermit permit) {
        public String cluster() {
            return permit.cluster();
        }

        public CheckState check() {
            return permit.current().orElseThrow();
        }

        public Instant deadline() {
            return requireNonNull(permit.deadline());
        }

        public CheckRequest request(Workload workload) {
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

    /** Present while the latest revision's checks have been asked, and keep it from every cluster. */
    public static Optional<Permit.Asking> awaited(Workload workload) {
        if (workload.revision().wasSent() || !workload.isLive()) {
            return Optional.empty();
        }
        if (!workload.permit().hasPassed()) {
            return Optional.ofNullable(workload.permit().asking());
        }
        Duration timeout = workload.placement().permit().timeout();
        return jobWaits(workload, workload.revision()).stream()
                .min(Comparator.comparingInt(wait -> wait.permit().number()))
                .map(wait -> new Permit.Asking(wait.cluster(), wait.deadline().minus(timeout), wait.deadline()));
    }

    public static List<JobWait> jobWaits(Workload workload) {
        return workload.revisions().placeable().stream()
                .flatMap(revision -> jobWaits(workload, revision).stream())
                .toList();
    }

    public static List<JobWait> jobWaits(Workload workload, Revision revision) {
        return revision.permit().clusters().stream()
                .filter(one -> one.deadline() != null && mayGo(workload, revision, one.cluster()))
                .map(one -> new JobWait(revision, one))
                .toList();
    }

    /** The checks that the server is to ask now. It does not ask an external one, and Jobs come after all others. */
    public static List<CheckRequest> requests(Workload workload) {
        List<CheckRequest> requests = new ArrayList<>();
        awaited(workload)
                .ifPresent(asking -> workload.permit().unpassed().stream()
                        .map(CheckState::rule)
                        .filter(rule -> rule.type() != CheckType.EXTERNAL && rule.type() != CheckType.JOB)
                        .forEach(rule -> requests.add(CheckRequest.of(workload, rule, asking))));
        jobWaits(workload).forEach(wait -> requests.add(wait.request(workload)));
        return workload.isOnHold() ? List.of() : requests;
    }

    /** Whether an answer to the request is still wanted. */
    public static boolean awaits(Workload workload, CheckRequest request) {
        return requests(workload).stream()
                .anyMatch(
                        open -> open.id().equals(request.id()) && open.cluster().equals(request.cluster()));
    }

    /** Whether the revision has job checks to pass before it goes to the cluster. Going back to it needs none. */
    public static boolean needsJobs(Workload workload, Revision revision, String cluster) {
        return !revision.permit().jobs().isEmpty()
                && !revision.permit().hasPassedIn(cluster)
                && workload.attemptIn(cluster)
                        .filter(attempt -> attempt.isAt(revision) || workload.isReverting())
                        .isEmpty();
    }

    /**
     * Whether room is held for the revision while its Jobs run. An update has the room of what it replaces, and a hold
     * would keep a duplicate from its other clusters.
     */
    public static boolean holdsRoomForJobs(Workload workload, Revision revision) {
        return workload.staying().isEmpty() && !revision.policy().usesEveryCluster();
    }

    /** The cluster that a first placement waits for, because its Jobs ran there. See {@link Deadlines#ofTie}. */
    public static Optional<ClusterPermit> tiedTo(Workload workload) {
        boolean first = workload.isLive()
                && !workload.revision().wasSent()
                && workload.placed().isEmpty();
        boolean tied =
                first && workload.policy().usesOneCluster() && workload.queue().move() == null;
        return workload.permit()
                .lastCluster()
                .filter(last -> tied && !last.checks().isEmpty());
    }

    /** The cluster whose checks have just passed, until a revision has gone there. The previous one comes first. */
    public static Optional<String> clearedFor(Workload workload) {
        Permit.Asking asking = workload.permit().asking();
        boolean passed = asking != null
                && workload.isLive()
                && !workload.revision().wasSent()
                && workload.permit().hasPassed()
                && jobWaits(workload).isEmpty();
        return Optional.ofNullable(workload.revisions().previous())
                .flatMap(previous -> clearedByJobs(workload, previous))
                .or(() -> clearedByJobs(workload, workload.revision()))
                .or(() -> Optional.ofNullable(asking).filter(unused -> passed).map(Permit.Asking::cluster))
                .filter(unused -> !workload.isOnHold());
    }

    private static Optional<String> clearedByJobs(Workload workload, Revision revision) {
        return revision.permit()
                .lastCluster()
                .filter(one -> one.hasPassed() && jobWaits(workload, revision).isEmpty())
                .map(ClusterPermit::cluster)
                .filter(cluster -> mayGo(workload, revision, cluster))
                .filter(cluster -> workload.presenceIn(cluster)
                        .filter(there -> there.isAt(revision) && !there.isHeld())
                        .isEmpty());
    }

    /** Whether the revision could go to the cluster if its Jobs passed there. */
    private static boolean mayGo(Workload workload, Revision revision, String cluster) {
        boolean latest = workload.isLatest(revision);
        boolean inUse = workload.revisionToServe()
                        .filter(served -> served.number() == revision.number())
                        .isPresent()
                || (latest && workload.isLive() && workload.permit().hasPassed() && workload.halt() == null);
        boolean hasItsCluster = revision.policy().usesOneCluster()
                && workload.staying().stream()
                        .anyMatch(attempt -> attempt.mayRun() && (!latest || attempt.isAt(revision)));
        boolean leaving = workload.attemptIn(cluster).map(Attempt::eviction).isPresent();
        return inUse && !workload.deleting() && !hasItsCluster && !leaving;
    }
}
