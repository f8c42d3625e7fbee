package dev.federation.server.core.workload;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.HookEvent;
import dev.federation.api.model.placement.Spread;
import dev.federation.server.core.scheduling.request.NamedObject;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Stops the latest revision. An update takes nothing down: if it has reached a cluster and is not done, its clusters go
 * back to the last good revision.
 */
final class Cancelling {
    private Cancelling() {}

    static Transition cancel(Workload workload, Event.Cancelled request, Instant now) {
        Revision revision = workload.revision();
        Outcome outcome = workload.outcome();
        if (request.revision() != null && request.revision() != revision.number()) {
            throw declined(workload, "it is at revision " + revision.number() + ", not " + request.revision());
        }
        String message = "Cancelled by " + request.by();
        if (workload.rollout().reverting()) {
            return Transition.to(workload);
        }
        Revision good = revision.lastGood() == null ? workload.rollout().previous() : revision.lastGood();
        if (good != null && workload.permit().granted() && workload.present().anyMatch(Attempt::stands)) {
            Workload ended =
                    outcome == null ? workload.with(Outcome.failure(Outcome.CANCELLED, message, now)) : workload;
            return Transition.to(
                    revert(ended, good), now, "Reverting", message + ". It goes back to revision " + good.number());
        }
        Workload stopped =
                workload.withEach(attempt -> attempt.to(Order.Goal.REMOVE)).with(Rollout.NONE);
        // A revision fails with its first Pod or Job. The rest of it can still be stopped, and the outcome stands.
        if (outcome != null
                && workload.present()
                        .anyMatch(attempt -> attempt.stands() && attempt.isAt(revision) && !attempt.isOver())) {
            return Transition.to(stopped, now, Outcome.CANCELLED, message);
        }
        if (outcome != null && outcome.isCancellation()) {
            return Transition.to(workload);
        }
        if (!workload.isLive()) {
            throw declined(
                    workload,
                    outcome == null
                            ? "it is being deleted"
                            : "it has " + (outcome.succeeded() ? "succeeded" : "failed") + " already");
        }
        if (!workload.permit().granted() && workload.present().anyMatch(Attempt::stands)) {
            return Transition.to(workload.with(
                    Outcome.failure(Outcome.CANCELLED, message + ". The previous revision stays as it is", now)));
        }
        return Transition.to(stopped.with(Outcome.failure(Outcome.CANCELLED, message, now)));
    }

    /** How far a cancelled update has been undone; empty for any other workload. */
    static Optional<String> describeReturn(Workload workload) {
        Revision good = workload.rollout().previous();
        if (good == null || !workload.rollout().reverting()) {
            return Optional.empty();
        }
        PendingReason why = workload.waiting().why();
        return Optional.of(
                !workload.staying().isEmpty()
                                && workload.staying().stream()
                                        .allMatch(attempt -> attempt.isAt(good) && attempt.isAvailable())
                        ? "It is back at revision " + good.number()
                        : "It is going back to revision " + good.number()
                                + Optional.ofNullable(why)
                                        .map(PendingReason::message)
                                        .or(() -> workload.staying().stream()
                                                .flatMap(attempt -> WorkloadStatus.lack(attempt).stream())
                                                .findFirst())
                                        .map(cause -> ". " + cause)
                                        .orElse(""));
    }

    /** A Pod or Job of the cancelled update may have been stopped half way. */
    static void requireNoneCutShort(Workload workload, WorkloadSpec next) {
        if (!workload.rollout().reverting()) {
            return;
        }
        Revision cancelled = workload.revision();
        List<NamedObject> good =
                requireNonNull(workload.rollout().previous()).content().objects();
        // The next revision is an upgrade, so it runs no hook of another event.
        Set<String> omitted = next.variants().omittedAt(HookEvent.UPGRADE);
        for (NamedObject run : cancelled.content().runOnce()) {
            if (next.objects().contains(run)
                    && !omitted.contains(run.ref().id())
                    && !good.contains(run)
                    && !cancelled.inherited().hasRun(run.ref())) {
                throw new DeclinedException(
                        DeclinedException.Why.CONFLICT,
                        run.ref() + " may have run before its revision was cancelled; pass rerun=true to run it again");
            }
        }
    }

    /** The queue does the rest, since the last good revision must fit as any update must. */
    private static Workload revert(Workload ended, Revision good) {
        // Nothing updates a copy that is leaving, so one that has no replacement yet stays.
        Set<EvictionReason> calledOff = ended.staying().isEmpty()
                ? Set.of(EvictionReason.DISPLACED, EvictionReason.DRAINED)
                : Set.of(EvictionReason.DISPLACED);
        Workload reverting = ended.with(new Rollout(good, null, true))
                .with(ended.waiting().because(null))
                .withEach(attempt ->
                        attempt.departure() != null && calledOff.contains(attempt.departure()) && attempt.stands()
                                ? attempt.departing(null)
                                : attempt);
        if (good.content().placement().replicas() != Spread.TOGETHER
                || reverting.staying().isEmpty()) {
            return reverting;
        }
        // The oldest copy is the one that the good revision had, and has its data.
        Attempt oldest = reverting.staying().get(0);
        return reverting
                .inheriting(oldest)
                .withEach(attempt -> attempt.number() != oldest.number() && attempt.departure() == null
                        ? attempt.departing(EvictionReason.DISPLACED)
                        : attempt);
    }

    private static DeclinedException declined(Workload workload, String why) {
        return new DeclinedException(
                DeclinedException.Why.CONFLICT, "Workload " + workload.key() + " cannot be cancelled: " + why);
    }
}
