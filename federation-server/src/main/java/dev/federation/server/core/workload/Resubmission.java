package dev.federation.server.core.workload;

import static java.util.Objects.requireNonNull;

import dev.federation.server.core.scheduling.request.NamedObject;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** What a bundle does to the workload that already has its name. */
final class Resubmission {
    private Resubmission() {}

    static Transition of(Workload workload, Event.Submitted submitted, Instant now) {
        if (workload.deleting()) {
            throw new DeclinedException(
                    DeclinedException.Why.CONFLICT,
                    "Workload " + workload.key() + " is being deleted; send it again once it is gone");
        }
        CheckJobs.requireNone(workload);
        Outcome outcome = workload.outcome();
        boolean rerun = submitted.rerun() && outcome != null;
        boolean inPlace = rerun && Reruns.staysInPlace(workload);
        WorkloadSpec content = Reruns.identify(workload, submitted.content(), inPlace);
        boolean same = content.digest().equals(workload.revision().content().digest());
        boolean retry = submitted.request() != null
                && submitted.request().equals(workload.revision().request());
        if (retry && !same) {
            throw new DeclinedException(
                    DeclinedException.Why.UNPROCESSABLE,
                    "This Idempotency-Key was used for workload " + workload.key() + " with other content");
        }
        boolean resumed = submitted.rerun() && workload.rollout().halt() != null;
        boolean selectsFewer = workload.isLive()
                && submitted.rollbackTo() == null
                && !workload.deselected().isEmpty();
        if (same && (retry || !(rerun || resumed || selectsFewer))) {
            return Transition.to(workload);
        }
        if (!rerun) {
            Cancelling.requireNoneCutShort(workload, content);
        }
        // What never left the queue is only tried again, and the previous revision has no part in that.
        boolean afresh = rerun
                && !inPlace
                && (!wasStoppedShort(workload) || workload.revision().afresh());
        // Where the last revision had no use for a cluster, this one may.
        Workload revised = Departing.reconsidered(workload.revised(submitted.with(content), afresh, now), now)
                .withEach(attempt -> attempt.departure() == EvictionReason.DISPLACED && attempt.stands()
                        ? attempt.departing(null)
                        : attempt);
        List<Attempt> attempts = revised.staying();
        if (outcome != null
                && !rerun
                && !attempts.isEmpty()
                && attempts.stream().allMatch(attempt -> hasAllRun(attempt, content))) {
            revised = revised.with(
                    wasStoppedShort(workload)
                            ? Following.outcome(workload, attempts, now).orElse(outcome)
                            : outcome);
        } else {
            for (Attempt attempt : attempts) {
                if (outcome != null && !rerun && !attempt.stands()) {
                    requireNoneToRunTwice(attempt, outcome, content);
                }
                revised = makeWay(revised, attempt, afresh);
            }
        }
        String origin = submitted.rollbackTo() == null ? "" : ", a rollback to revision " + submitted.rollbackTo();
        return Transition.to(
                revised, now, "Submitted", "Revision " + revised.revision().number() + origin);
    }

    /** Whether the latest revision was refused its permit or cancelled before it went to a cluster. */
    private static boolean wasStoppedShort(Workload workload) {
        Outcome outcome = workload.outcome();
        return outcome != null && !workload.permit().granted() && (outcome.isOfPermit() || outcome.isCancellation());
    }

    /** Whether the content brings nothing to run but the very Pods and Jobs that have finished. */
    private static boolean hasAllRun(Attempt attempt, WorkloadSpec content) {
        return content.finishes()
                && attempt.content().finishes()
                && Set.copyOf(content.runOnce())
                        .equals(Set.copyOf(attempt.content().runOnce()))
                && content.runOnce().stream().allMatch(attempt.sighting()::hasFinished);
    }

    /** With the attempt gone, a new one would create even the unchanged Pods and Jobs whose end nobody saw. */
    private static void requireNoneToRunTwice(Attempt attempt, Outcome outcome, WorkloadSpec content) {
        boolean doubt = outcome.leavesDoubt() || attempt.hasStarted();
        for (NamedObject old : attempt.content().runOnce()) {
            if (content.objects().contains(old) && doubt && !attempt.sighting().hasFinished(old)) {
                throw new DeclinedException(
                        DeclinedException.Why.CONFLICT,
                        old.ref() + " may have run in cluster " + attempt.cluster()
                                + "; pass rerun=true to run it again");
            }
        }
    }

    /** Ends the attempt if the new revision is to be placed afresh; otherwise it will be updated where it is. */
    private static Workload makeWay(Workload revised, Attempt attempt, boolean rerun) {
        if (!attempt.stands()) {
            if (attempt.goal() == Order.Goal.NONE) {
                return revised.without(attempt);
            }
            return attempt.isOver() ? revised.abandoning(attempt) : revised;
        }
        WorkloadSpec content = revised.revision().content();
        // What a backup says of its Pods and Jobs is out of date, and nothing is ordered until that is settled.
        if (revised.doubt() == null) {
            requireReplacedToBeOver(attempt, content, rerun);
        }
        if (!rerun && !nothingCarriesOver(attempt, content)) {
            return revised;
        }
        // A run that is over need not be gone before the next starts elsewhere.
        return attempt.isOver() ? revised.abandoning(attempt) : revised;
    }

    /** A service must be gone before a rerun starts elsewhere, but runs on until that has its permit. */
    static Transition oncePermitted(Transition checked) {
        Workload workload = requireNonNull(checked.next());
        Revision revision = workload.revision();
        if (!revision.afresh() || !workload.isLive() || !workload.permit().hasPassed()) {
            return checked;
        }
        return new Transition(
                workload.withEach(attempt -> attempt.stands()
                                && !attempt.isAt(revision)
                                && ClusterPermits.admit(workload, revision, attempt.cluster())
                        ? attempt.to(Order.Goal.REMOVE)
                        : attempt),
                checked.notes());
    }

    /** One that the member refused, and so never created, may be corrected. */
    private static void requireReplacedToBeOver(Attempt attempt, WorkloadSpec content, boolean rerun) {
        ObservedStatus sighting = attempt.sighting();
        for (NamedObject old : attempt.content().runOnce()) {
            boolean replaced = rerun
                    || content.find(old.ref())
                            .filter(next -> !next.digest().equals(old.digest()))
                            .isPresent();
            boolean refused = sighting.refusal() != null && !sighting.created().contains(old.digest());
            if (replaced && !refused && !sighting.hasFinished(old)) {
                throw new DeclinedException(
                        DeclinedException.Why.CONFLICT,
                        old.ref() + " has not finished in cluster " + attempt.cluster()
                                + ", and a Pod or Job cannot be changed before that; "
                                + "give the new one another name, or delete the workload");
            }
        }
    }

    /** A Pod, Job or claim that is kept ties the new revision to its cluster. */
    private static boolean nothingCarriesOver(Attempt attempt, WorkloadSpec content) {
        return attempt.content().finishes()
                && attempt.content().runOnce().stream()
                        .allMatch(old -> attempt.sighting().hasFinished(old)
                                && !content.objects().contains(old))
                && !content.sharesClaimWith(attempt.content());
    }
}
