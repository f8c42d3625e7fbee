package dev.federation.server.core.workload.demand;

import dev.federation.api.facts.ObjectRef;
import dev.federation.server.core.scheduling.pending.ExistingCopy;
import dev.federation.server.core.scheduling.pending.ExistingCopy.State;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.AttemptPhase;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.ClusterPermit;
import dev.federation.server.core.workload.EvictionReason;
import dev.federation.server.core.workload.Mode;
import dev.federation.server.core.workload.Permit;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.QueueState;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Run;
import dev.federation.server.core.workload.RunKey;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadSpec;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a workload asks of the scheduling queue. */
public final class QueuedWorkloads {
    private QueuedWorkloads() {}

    /** Empty unless one of its revisions is looking for a cluster. */
    public static Optional<QueuedWorkload> of(Workload workload) {
        if (!(workload.mode() instanceof Mode.Active) || workload.hasAttempt(Attempt::isTentative)) {
            return Optional.empty();
        }
        Permit permit = workload.permit();
        Optional<Revision> served = workload.revisionToServe();
        boolean latestMayGo =
                workload.isLive() && workload.halt() == null && (permit.hasPassed() || permit.request() == null);
        Optional<QueuedWorkload> latest =
                latestMayGo ? of(workload, workload.revision(), State.OUTDATED) : Optional.empty();
        if (latestMayGo && (workload.wasSent() || served.isEmpty() || workload.isCovered())) {
            return latest;
        }
        // A lost copy is replaced with the revision that is known to run. The latest is tried if that fits nowhere.
        return served.flatMap(revision -> of(workload, revision, workload.isReverting() ? State.OUTDATED : State.FIXED))
                .map(first -> latest.map(first::or).orElse(first))
                .or(() -> latest);
    }

    /** What the workload would ask for if it left the attempt's cluster. */
    public static QueuedWorkload toMove(Workload workload, Attempt attempt) {
        AttemptPhase evicting = attempt.phase().withEviction(EvictionReason.DISPLACED);
        Attempt leaving = Attempt.of(attempt.number(), attempt.cluster(), evicting, attempt.order())
                .with(attempt.observed());
        return entry(workload.with(leaving), workload.revision(), List.of());
    }

    /** @param ofOthers what the copies of other revisions count as */
    private static Optional<QueuedWorkload> of(Workload workload, Revision revision, State ofOthers) {
        List<Attempt> staying = workload.attempts(attempt -> attempt.isPresent() && !attempt.isEvicted());
        Predicate<Attempt> outdated = attempt -> ExistingCopies.state(attempt, revision, ofOthers) == State.OUTDATED;
        if (!revision.policy().needsScheduling(revision, staying, outdated) || waitsForJobs(workload, revision)) {
            return Optional.empty();
        }
        List<ExistingCopy> copies = revision.policy().updatable(revision, staying).stream()
                .map(attempt -> ExistingCopies.of(workload, attempt, revision, ofOthers))
                .toList();
        return Optional.of(entry(workload, revision, copies));
    }

    /**
     * While check Jobs run, the revision stays out of the queue, or it would be given other clusters and run Jobs there
     * too. A duplicate stays in, since it wants every cluster anyway. The previous revision never waits for the latest.
     */
    private static boolean waitsForJobs(Workload workload, Revision revision) {
        return Permits.jobWaits(workload).stream()
                .anyMatch(wait -> !wait.revision().policy().usesEveryCluster()
                        && wait.revision().number() <= revision.number());
    }

    private static QueuedWorkload entry(Workload workload, Revision revision, List<ExistingCopy> copies) {
        WorkloadSpec spec = revision.spec();
        QueueState queue = workload.queue();
        List<Attempt> leaving = workload.attempts(one -> one.isPlaced() && one.isEvicted());
        Attempt evicted = leaving.isEmpty() || spec.policy().usesEveryCluster() ? null : leaving.get(0);
        boolean failover = evicted != null && evicted.eviction() != EvictionReason.DISPLACED;

        // A failover waits for no quota, and so neither does a check's Job that a failover waits for.
        boolean replacement = (failover && workload.serves(revision))
                || (workload.answers() != null && workload.answers().failover());
        // A rerun replaces the copy that is there, and is in the queue only to be asked its checks.
        boolean needsRoom = !revision.origin().fromScratch()
                || copies.isEmpty()
                || !spec.policy().usesOneCluster();
        List<ObjectRef> skipped =
                workload.skippedRuns(revision).stream().map(RunKey::object).toList();
        PlacementRequest.Tie tie = spec.policy().usesOneCluster() && evicted == null ? tie(workload) : null;
        PlacementRequest request = new PlacementRequest(
                workload.id(),
                workload.key().namespace(),
                workload.key().name(),
                queue.since(),
                spec.placement(),
                spec.podSets().stream()
                        .filter(pods -> needsRoom && !skipped.contains(pods.ref()))
                        .toList(),
                spec.services(),
                spec.objects(),
                avoided(workload, revision),
                null,
                tie,
                replacement,
                null,
                spec.features(),
                null);
        QueueState.Move move = queue.move();
        Map<String, Integer> moved = move == null ? Map.of() : move.autoscaled();
        // A cancelled update may have allowed failover, while the revision that it goes back to does not.
        boolean leavesClaims = (move != null && move.forced())
                || (failover && (!workload.isReverting() || spec.whyNoFailover().isEmpty()));
        // A check's Job needs no search for PVCs, nor does a revision that knows where they are. Other tied work does.
        boolean located = tie != null
                && (workload.answers() != null || workload.revision().origin().claimsIn() != null);
        return new QueuedWorkload(
                request,
                revision.number(),
                spec.variants(),
                copies,
                evicted == null ? moved : ExistingCopies.autoscaled(workload, evicted, revision),
                finishedByCluster(workload, revision),
                slots(workload, revision),
                spec.placement().followClaims() && !leavesClaims && !located,
                spec.keepsObjects() ? workload.keptIn() : null,
                null);
    }

    private static Map<String, Set<String>> finishedByCluster(Workload workload, Revision revision) {
        Map<String, Set<String>> ids = new HashMap<>();
        for (RunKey key : revision.runs()) {
            String id = key.object().id();
            workload.runs().byCluster(key).forEach((cluster, run) -> {
                if (run instanceof Run.Finished) {
                    ids.computeIfAbsent(cluster, unused -> new HashSet<>()).add(id);
                }
            });
        }
        return ids;
    }

    /** How many more clusters may get the revision now. Only one that replaces another goes a few at a time. */
    private static int slots(Workload workload, Revision revision) {
        Revision previous = workload.previous();
        List<Attempt> underWay = workload.staying().stream()
                // The revision that a cancelled update goes back to may have a Job that failed, and so never be done.
                .filter(one -> one.isAt(revision) && !one.wasDone() && !(workload.isReverting() && one.isAvailable()))
                .toList();
        boolean outdates = workload.isLatest(revision)
                && workload.hasAttempt(one -> one.stays() && one.isActive() && !one.isAt(revision));
        boolean replaces = (previous != null && previous.number() != revision.number())
                || outdates
                || underWay.stream()
                        .anyMatch(
                                one -> one.wasRevised() && !one.order().update().resized());
        int busy = underWay.size() + Permits.jobWaits(workload, revision).size();
        return replaces ? Math.max(0, revision.placement().rollout().maxConcurrent() - busy) : Integer.MAX_VALUE;
    }

    /** By name, the clusters that the revision cannot go to now, each with the reason. */
    private static Map<String, String> avoided(Workload workload, Revision revision) {
        Map<String, String> avoided = new HashMap<>();
        for (Permits.JobWait wait : Permits.jobWaits(workload, revision)) {
            avoided.put(wait.cluster(), "Waiting for check " + wait.check().name());
        }
        for (ClusterPermit permit : revision.permit().clusters()) {
            permit.failure().ifPresent(check -> avoided.put(permit.cluster(), check.describeOutcome()));
        }
        workload.queue().avoided().forEach(cluster -> avoided.put(cluster.cluster(), cluster.why()));
        workload.clusters(Attempt::isEvicted).forEach(cluster -> avoided.put(cluster, "It is there now"));
        workload.attempts(Attempt::isAbandoned)
                .forEach(old -> avoided.put(old.cluster(), "Attempt " + old.number() + " has yet to be removed there"));
        return avoided;
    }

    /** A check's Job runs in the cluster that was asked about. A first placement follows its Jobs, or else its PVCs. */
    private static PlacementRequest.@Nullable Tie tie(Workload workload) {
        CheckRequest request = workload.answers();
        if (request != null) {
            return new PlacementRequest.Tie(
                    request.cluster(), "It checks work that is bound for " + request.cluster(), true);
        }

        ClusterPermit last = Permits.tiedTo(workload).orElse(null);
        if (last != null) {
            String ran = "The Job of check " + last.checks().get(0).name() + " ran in " + last.cluster();
            return new PlacementRequest.Tie(last.cluster(), ran, false);
        }
        String claimsIn =
                workload.wasSent() ? null : workload.revision().origin().claimsIn();
        String why = "Its claims are in " + claimsIn + "; set followClaims: false to start without that data";
        return claimsIn == null ? null : new PlacementRequest.Tie(claimsIn, why, true);
    }
}
