package dev.federation.server.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.federation.api.text.Durations;
import java.time.Instant;
import java.util.Optional;

/** The ways out of the queue: into a cluster, or into failure at {@code giveUpAfter}. */
final class Queueing {
    private Queueing() {}

    static Transition place(Workload workload, Event.Placed placed, Instant now) {
        Workload chosen = workload.with(workload.waiting().because(null));
        if (!workload.permit().hasPassed()) {
            return Permitting.ask(chosen, placed, now);
        }
        Revision revision = workload.revision();
        Workload dequeued = chosen.with(workload.permit().used());
        Probation probation = Probation.of(workload, now);
        Optional<Attempt> running = workload.presence();
        if (running.isPresent()) {
            Attempt attempt = running.get();
            Attempt updated = attempt.with(attempt.order().revisedTo(revision, placed.pinned(), now))
                    .with(attempt.sighting().carriedInto(revision.content()))
                    .on(attempt.probation() == null ? null : probation);
            return Transition.to(
                    dequeued.with(updated),
                    now,
                    "Updating",
                    "Revision " + revision.number() + " goes to " + attempt.cluster());
        }

        if (workload.placement().candidates() > 0) {
            return Racing.enter(dequeued, placed, now);
        }
        Attempt attempt = Attempt.next(workload, placed, Order.Goal.RUN).on(probation);
        return Transition.to(
                dequeued.with(attempt), now, "Placed", "Attempt " + attempt.number() + " goes to " + attempt.cluster());
    }

    /** Only the first reason is noted: the message follows the fleet, and the history would drown in it. */
    static Transition park(Workload workload, Holdup why, Instant now) {
        Workload parked = workload.with(workload.waiting().because(why));
        return workload.waiting().why() == null
                ? Transition.to(parked, now, why.reason(), why.message())
                : Transition.to(parked);
    }

    /** Empty until the workload has been tried and found no cluster, so that it always fails with the reasons. */
    static Optional<Instant> giveUpAt(Workload workload) {
        return workload.isLive() && isParked(workload) ? patienceEnds(workload) : Optional.empty();
    }

    static boolean isParked(Workload workload) {
        Holdup why = workload.waiting().why();
        return why != null && why.reason().equals(Holdup.UNSCHEDULABLE);
    }

    static Optional<Transition> atDeadline(Workload workload, Instant now) {
        return giveUpAt(workload)
                .filter(deadline -> !deadline.isAfter(now))
                .map(deadline -> Transition.to(givenUp(
                        workload, requireNonNull(workload.waiting().why()).message(), now)));
    }

    static boolean isOutOfPatience(Workload workload, Instant now) {
        return patienceEnds(workload).filter(deadline -> !deadline.isAfter(now)).isPresent();
    }

    static Workload givenUp(Workload workload, String why, Instant now) {
        String after = Durations.format(requireNonNull(workload.placement().giveUpAfter()));
        String previous = workload.presence().isPresent() ? "; the previous revision stays as it is" : "";
        return workload.with(
                Outcome.failure(Holdup.UNSCHEDULABLE, "Gave up after " + after + previous + ". " + why, now));
    }

    /** The time spent waiting for a permit does not count. */
    private static Optional<Instant> patienceEnds(Workload workload) {
        Instant since = workload.waiting().since();
        Instant start = workload.permit().lastAnswer().filter(since::isBefore).orElse(since);
        return Optional.ofNullable(workload.placement().giveUpAfter()).map(start::plus);
    }
}
