package dev.federation.server.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.federation.api.text.Durations;
import java.time.Instant;
import java.util.Optional;

/** The ways out of the queue: into a cluster, or into failure at {@code giveUpAfter}. */
final class Queueing {
    private Queueing() {}

    static Transition place(Workload workload, Event.Placed placed, Instant now) {
        Revision revision = workload.revision();
        Workload dequeued = workload.with(workload.waiting().because(null));
        Probation probation =
                new Probation(now.plus(revision.content().placement().startWithin()), null);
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

        Attempt attempt = new Attempt(
                workload.attempts() + 1,
                placed.cluster(),
                Order.run(revision, placed.pinned()),
                Sighting.NONE,
                probation);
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
        Holdup why = workload.waiting().why();
        boolean parked = why != null
                && why.reason().equals(Holdup.UNSCHEDULABLE)
                && workload.outcome() == null
                && !workload.deleting();
        return parked ? patienceEnds(workload) : Optional.empty();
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
        String after = Durations.format(
                requireNonNull(workload.revision().content().placement().giveUpAfter()));
        String previous = workload.presence().isPresent() ? "; the previous revision stays as it is" : "";
        return workload.with(
                Outcome.failure(Holdup.UNSCHEDULABLE, "Gave up after " + after + previous + ". " + why, now));
    }

    private static Optional<Instant> patienceEnds(Workload workload) {
        return Optional.ofNullable(workload.revision().content().placement().giveUpAfter())
                .map(workload.waiting().since()::plus);
    }
}
