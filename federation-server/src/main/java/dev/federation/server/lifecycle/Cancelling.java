package dev.federation.server.lifecycle;

import java.time.Instant;

/** Stops the latest revision. One that has not reached a cluster takes nothing from the revision that runs there. */
final class Cancelling {
    private Cancelling() {}

    static Transition cancel(Workload workload, Event.Cancelled request, Instant now) {
        Revision revision = workload.revision();
        Outcome outcome = workload.outcome();
        if (request.revision() != null && request.revision() != revision.number()) {
            throw declined(workload, "it is at revision " + revision.number() + ", not " + request.revision());
        }
        String message = "Cancelled by " + request.by();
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

    private static Declined declined(Workload workload, String why) {
        return new Declined(Declined.Why.CONFLICT, "Workload " + workload.key() + " cannot be cancelled: " + why);
    }
}
