package dev.federation.server.core.workload;

import static java.util.Objects.requireNonNull;

import dev.federation.api.rest.CheckType;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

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
            return Permits.request(workload, revision, check().rule(), permit);
        }
    }

    /** Present while the latest revision's checks have been asked, and keep it from every cluster. */
    public static Optional<Permit.Request> awaited(Workload workload) {
        if (workload.wasSent() || !workload.isLive()) {
            return Optional.empty();
        }
        if (!workload.permit().hasPassed()) {
            return Optional.ofNullable(workload.permit().request());
        }
        Duration timeout = workload.placement().permit().timeout();
        return jobWaits(workload, workload.revision()).stream()
                .min(Comparator.comparingInt(wait -> wait.permit().number()))
                .map(wait -> new Permit.Request(wait.cluster(), wait.deadline().minus(timeout), wait.deadline()));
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
        awaited(workload).ifPresent(asked -> {
            ClusterPermit once = new ClusterPermit(asked.cluster(), 0, List.of(), false, asked.deadline());
            workload.permit().unpassed().stream()
                    .filter(check -> check.rule().type() != CheckType.EXTERNAL && !check.isJob())
                    .forEach(check -> requests.add(request(workload, workload.revision(), check.rule(), once)));
        });
        jobWaits(workload).forEach(wait -> requests.add(wait.request(workload)));
        return workload.isOnHold() ? List.of() : requests;
    }

    private static CheckRequest request(Workload workload, Revision revision, CheckRule rule, ClusterPermit where) {
        return new CheckRequest(
                workload.id(),
                workload.key(),
                revision.number(),
                rule.name(),
                rule.edition(),
                where.cluster(),
                requireNonNull(where.deadline()),
                where.number(),
                where.failover());
    }

    /** Whether an answer to the request is still wanted. */
    public static boolean awaits(Workload workload, CheckRequest request) {
        return requests(workload).stream()
                .anyMatch(
                        open -> open.id().equals(request.id()) && open.cluster().equals(request.cluster()));
    }

    /** Whether the revision has job checks to pass before it goes to the cluster. Going back to it needs none. */
    public static boolean needsJobs(Workload workload, Revision revision, String cluster) {
        Attempt there = workload.attemptIn(cluster).orElse(null);
        boolean hadIt = there != null && (there.isAt(revision) || workload.isReverting());
        return !hadIt
                && !revision.permit().jobs().isEmpty()
                && !revision.permit().hasPassedIn(cluster);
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
        boolean first =
                workload.isLive() && !workload.wasSent() && workload.placed().isEmpty();
        boolean tied =
                first && workload.policy().usesOneCluster() && workload.queue().move() == null;
        return workload.permit()
                .lastCluster()
                .filter(last -> tied && !last.checks().isEmpty());
    }

    /** The cluster whose checks have just passed, until a revision has gone there. The previous one comes first. */
    public static Optional<String> clearedFor(Workload workload) {
        boolean passed =
                workload.isLive() && !workload.wasSent() && workload.permit().hasPassed();
        Permit.Request asked =
                passed && jobWaits(workload).isEmpty() ? workload.permit().request() : null;
        return clearedByJobs(workload, workload.previous())
                .or(() -> clearedByJobs(workload, workload.revision()))
                .or(() -> Optional.ofNullable(asked).map(Permit.Request::cluster))
                .filter(unused -> !workload.isOnHold());
    }

    private static Optional<String> clearedByJobs(Workload workload, @Nullable Revision revision) {
        return Optional.ofNullable(revision)
                .flatMap(known -> known.permit()
                        .lastCluster()
                        .filter(last ->
                                last.hasPassed() && jobWaits(workload, known).isEmpty())
                        .map(ClusterPermit::cluster)
                        .filter(cluster -> mayGo(workload, known, cluster))
                        .filter(cluster -> workload.existingIn(cluster).stream()
                                .allMatch(one -> one.isHeld() || !one.isAt(known))));
    }

    /** Whether the revision could go to the cluster if its Jobs passed there. */
    public static boolean mayGo(Workload workload, Revision revision, String cluster) {
        boolean latest = workload.isLatest(revision);
        boolean next = latest && workload.isLive() && workload.permit().hasPassed() && workload.halt() == null;
        boolean hasItsCluster = revision.policy().usesOneCluster()
                && workload.hasAttempt(one -> one.stays() && one.mayRun() && (!latest || one.isAt(revision)));
        boolean leaving = workload.attemptIn(cluster).map(Attempt::eviction).isPresent();
        return (next || workload.serves(revision)) && !workload.deleting() && !hasItsCluster && !leaving;
    }

    /** As {@link #awaited}, but empty while a restore holds the workload, since no check is asked then. */
    public static Optional<Permit.Request> asked(Workload workload) {
        return awaited(workload).filter(unused -> !workload.isOnHold());
    }
}
