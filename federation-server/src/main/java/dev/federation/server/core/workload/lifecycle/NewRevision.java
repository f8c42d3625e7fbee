package dev.federation.server.core.workload.lifecycle;

import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.EvictionReason;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.Permit;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.QueueState;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.RevisionPhase;
import dev.federation.server.core.workload.Revisions;
import dev.federation.server.core.workload.RunKey;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadSpec;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a submitted bundle does to the workload that already has its name. */
final class NewRevision {
    private NewRevision() {}

    /** A Pod or Job continues the first of the known runs that it matches, and is a new run if there is none. */
    static Revision of(
            int number,
            Event.Submitted submitted,
            WorkloadSpec spec,
            List<RunKey> known,
            boolean fromScratch,
            @Nullable String claimsIn) {
        Map<NamedObject, RunKey> keys = new HashMap<>();
        known.forEach(run -> keys.putIfAbsent(run.named(), run));
        List<RunKey> runs = spec.runOnce().stream()
                .map(run -> keys.getOrDefault(run, new RunKey(run.ref(), run.digest(), number)))
                .toList();
        Revision.Origin origin =
                new Revision.Origin(submitted.request(), submitted.rollbackTo() != null, fromScratch, claimsIn);
        return new Revision(number, spec, origin, runs, Permit.NO_CHECKS, new RevisionPhase.Pending());
    }

    static void start(WorkloadUpdate update, Event.Submitted submitted) {
        Workload before = update.workload();
        if (before.deleting()) {
            throw DeclinedException.conflict(
                    "Workload " + before.key() + " is being deleted; send it again once it is gone");
        }
        update.requireNoCheckJob();
        boolean rerun = submitted.rerun() && before.outcome() != null;
        // A rerun must not disturb what still runs, so then only the failed Pods and Jobs run again.
        boolean inPlace = rerun && before.hasAttempt(one -> one.isActive() && !one.hasFinished());
        WorkloadSpec spec = Reruns.withRunDigests(before, submitted.spec(), inPlace);
        if (changesNothing(before, submitted, rerun)) {
            return;
        }
        if (!rerun) {
            Reruns.requireNoneCutShort(before, spec);
        }
        // A revision that never left the queue is only tried again, and replaces nothing of the one before it.
        boolean fromScratch = rerun
                && !inPlace
                && (!wasStoppedInQueue(before) || before.revision().origin().fromScratch());
        List<RunKey> known = fromScratch ? List.of() : Reruns.knownRuns(before, spec);
        String claimsIn = claimsIn(before, spec, fromScratch);
        Revision revision = of(before.revision().number() + 1, submitted, spec, known, fromScratch, claimsIn);
        update.releaseRoom();
        update.set(withTarget(before, revision));
        update.set(QueueState.from(update.now, null, before.keptIn()));
        update.set(Reruns.carriedOver(before, revision, inPlace || fromScratch));
        Evictions.reconsider(update);
        // The last revision had no use for these clusters, but this one may.
        update.attempts(one -> one.eviction() == EvictionReason.DISPLACED && one.mayRun())
                .forEach(one -> update.moveEviction(one, null));
        takeOverAttempts(update, before, rerun);
        String origin = submitted.rollbackTo() == null ? "" : ", a rollback to revision " + submitted.rollbackTo();
        update.note("Submitted", "Revision " + revision.number() + origin);
    }

    /** A service must be gone before a rerun starts elsewhere, but runs on until the rerun has passed its checks. */
    static void removeWhatRerunReplaces(WorkloadUpdate update, Event.AboutChecks unused) {
        Workload workload = update.workload();
        Revision rerun = workload.revision();
        boolean passed = rerun.permit().hasPassed() && rerun.permit().failure().isEmpty();
        if (rerun.origin().fromScratch() && workload.isLive() && passed) {
            workload.attempts(old ->
                            old.mayRun() && !old.isAt(rerun) && !Permits.needsJobs(workload, rerun, old.cluster()))
                    .forEach(update::remove);
        }
    }

    /** The same bundle is no new revision, unless it reruns, resumes a halted rollout or leaves a cluster. */
    private static boolean changesNothing(Workload workload, Event.Submitted submitted, boolean rerun) {
        Revision latest = workload.revision();
        boolean same = submitted.spec().digest().equals(latest.spec().digest());
        boolean retry = submitted.request() != null
                && submitted.request().equals(latest.origin().request());
        if (retry && !same) {
            throw new DeclinedException(
                    DeclinedException.Why.UNPROCESSABLE,
                    "This Idempotency-Key was used for workload " + workload.key() + " with other content");
        }
        boolean resumes = submitted.rerun() && workload.halt() != null;
        boolean selectsFewer = workload.isLive()
                && submitted.rollbackTo() == null
                && !workload.deselected().isEmpty();
        return same && (retry || !(rerun || resumes || selectsFewer));
    }

    /** Makes the revision the target, and works out which earlier ones the workload can fall back on. */
    private static Revisions withTarget(Workload workload, Revision next) {
        Revisions old = workload.revisions();
        Revision latest = old.target();
        List<Attempt> running = next.origin().fromScratch() ? List.of() : workload.attempts(Attempt::mayRun);
        List<Attempt> services = running.stream().filter(one -> !one.finishes()).toList();
        boolean proved = workload.placed().stream().anyMatch(attempt -> attempt.isAt(latest) && attempt.wasDone());
        Revision previous = Optional.ofNullable(proved ? null : old.previous())
                .or(workload::revisionToServe)
                .filter(revision -> !revision.spec().finishes() && !running.isEmpty())
                .orElse(null);
        Revision earlier = old.toGoBackTo();
        boolean latestServes = services.stream().anyMatch(attempt -> attempt.isAt(latest));
        Revision good = earlier != null && !services.isEmpty() ? earlier : latestServes ? latest : null;
        boolean overtakes =
                workload.hasBegun() && old.lastGood() != null && !latest.spec().finishes();
        Revision overtaken = overtakes ? latest : old.overtaken();
        return new Revisions(next, previous, good, good == null ? null : overtaken, old.lastPermitNumber());
    }

    /** The cluster that has the bundle's PVCs, if the attempt that made them has been removed or is to be replaced. */
    private static @Nullable String claimsIn(Workload workload, WorkloadSpec spec, boolean fromScratch) {
        Revision latest = workload.revision();
        Outcome outcome = workload.outcome();
        boolean tiesDown = fromScratch
                ? spec.policy().usesOneCluster()
                : !(latest.policy().usesEveryCluster() && spec.policy().usesEveryCluster());
        // A copy that is still there is updated where it is, with its own PVCs.
        boolean updated = !fromScratch && workload.staying().stream().anyMatch(Attempt::mayRun);
        if (updated || workload.staying().isEmpty() || outcome == null || !tiesDown) {
            return fromScratch || latest.wasSent() || !spec.sharesClaimWith(latest.spec())
                    ? null
                    : latest.origin().claimsIn();
        }
        Attempt last = workload.staying().get(0);
        boolean hasData = last.spec().replicas() > 0
                && (last.hasFinished() || last.hasStarted())
                && spec.sharesClaimWith(last.spec());
        return hasData && spec.placement().followClaims() && !Outcome.CLUSTER_REMOVED.equals(outcome.reason())
                ? last.cluster()
                : null;
    }

    /** The attempts are updated where they are, unless the new revision is free to be placed afresh. */
    private static void takeOverAttempts(WorkloadUpdate update, Workload before, boolean rerun) {
        Revision revision = update.revision();
        WorkloadSpec spec = revision.spec();
        Outcome outcome = rerun ? null : before.outcome();
        List<Attempt> staying = update.workload().staying();
        if (outcome != null && !staying.isEmpty() && staying.stream().allMatch(attempt -> hasRunAll(attempt, spec))) {
            List<Attempt> ran = wasStoppedInQueue(before) ? staying : List.of();
            update.end(Rollouts.outcomeOf(before, ran, update.now).orElse(outcome));
            return;
        }
        for (Attempt attempt : staying) {
            if (outcome != null && !attempt.mayRun()) {
                Reruns.requireNoneToRunTwice(attempt, outcome, spec);
            } else if (attempt.mayRun() && !before.isOnHold()) {
                // What a backup says of Pods and Jobs is out of date, and nothing is ordered until that is settled.
                Reruns.requireReplacedToHaveFinished(attempt, revision);
            }
            if (attempt.isGone()) {
                update.drop(attempt);
            } else if (attempt.hasFinished()
                    && (!attempt.mayRun() || revision.origin().fromScratch() || sharesNothing(attempt, spec))) {
                update.abandon(attempt);
            }
        }
    }

    /** Whether the latest revision failed its checks, or was cancelled, before it went to a cluster. */
    private static boolean wasStoppedInQueue(Workload workload) {
        Outcome outcome = workload.outcome();
        return outcome != null && !workload.wasSent() && (outcome.isOfPermit() || outcome.isCancellation());
    }

    /** Whether the bundle has nothing to run but the very Pods and Jobs that the attempt has finished. */
    private static boolean hasRunAll(Attempt attempt, WorkloadSpec spec) {
        Set<NamedObject> ran = Set.copyOf(attempt.spec().runOnce());
        return spec.finishes() && attempt.hasFinished() && ran.equals(Set.copyOf(spec.runOnce()));
    }

    /** A Pod, Job or PVC that the bundle keeps would tie it to the attempt's cluster. */
    private static boolean sharesNothing(Attempt attempt, WorkloadSpec spec) {
        return Collections.disjoint(attempt.spec().runOnce(), spec.objects()) && !spec.sharesClaimWith(attempt.spec());
    }
}
