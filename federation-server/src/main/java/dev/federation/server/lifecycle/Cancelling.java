package dev.federation.server.lifecycle;

import java.time.Instant;

/** Stops the latest revision. One that has not reached a cluster takes nothing from the revision that runs there. */
final class Cancelling {
    private Cancelling() {}

    static Transition cancel(Workload workload, Event.Cancelled request, Instant now) {
        int revision = workload.revision().number();
        Outcome outcome = workload.outcome();
        if (request.revision() != null && request.revision() != revision) {
            throw declined(workload, "it is at revision " + revision + ", not " + request.revision());
        }
        String message = "Cancelled by " + request.by();
        Attempt attempt = workload.attempt();
        if (outcome != null && attempt != null && runsOn(attempt, revision)) {
            return Transition.to(workload.with(attempt.to(Order.Goal.REMOVE)), now, Outcome.CANCELLED, message);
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
        if (attempt != null && attempt.stands() && attempt.order().revision().number() != revision) {
            return Transition.to(workload.with(
                    Outcome.failure(Outcome.CANCELLED, message + ". The previous revision stays as it is", now)));
        }
        Workload stopped = attempt == null ? workload : workload.with(attempt.to(Order.Goal.REMOVE));
        return Transition.to(stopped.with(Outcome.failure(Outcome.CANCELLED, message, now)));
    }

    /** A revision fails with its first Pod or Job. The rest of it can still be stopped, and the outcome stands. */
    private static boolean runsOn(Attempt attempt, int revision) {
        return attempt.stands() && attempt.order().revision().number() == revision && !attempt.isOver();
    }

    private static Declined declined(Workload workload, String why) {
        return new Declined(Declined.Why.CONFLICT, "Workload " + workload.key() + " cannot be cancelled: " + why);
    }
}
