package dev.federation.server.core.workload.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.federation.api.text.Durations;
import dev.federation.server.core.scheduling.RejectionSummary;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Deadlines;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.PendingReason;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.QueueState;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.demand.QueuedWorkloads;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** A workload's wait for a cluster: its reason, the clusters that it avoids, and {@code giveUpAfter}. */
final class Queueing {
    private static final Duration FIRST_AVOIDANCE = Duration.ofSeconds(30);

    /** The time of avoidance doubles with each attempt, up to this many times. It starts again at each hundred. */
    private static final int MAX_DOUBLINGS = 4;

    private Queueing() {}

    static void expireDeadlines(WorkloadUpdate update) {
        PendingReason why = update.queue().why();
        if (why != null && update.isDue(Deadlines.ofQueue(update.workload()))) {
            giveUp(update, why.reason(), why.message());
        }
        if (update.isDue(Deadlines.ofTie(update.workload()))) {
            update.set(update.queue().untied());
            update.note("Requeued", "The cluster that was checked has not taken it, so it may go to another");
        }
        update.on(
                Event.DeadlinePassed.class,
                (unused, event) -> update.set(update.queue().forgiving(update.now)));
    }

    /** The checks' Jobs are the reason while any is waited for. A workload that needs no further cluster has none. */
    static void updateReason(WorkloadUpdate update) {
        Workload workload = update.workload();
        List<String> waits = Permits.jobWaits(workload).stream()
                .map(wait -> "check " + wait.check().describe() + " in " + wait.cluster())
                .sorted()
                .toList();
        if (!waits.isEmpty()) {
            String message = "Waiting for " + RejectionSummary.some(waits);
            update.set(workload.queue().because(new PendingReason(PendingReason.CHECKS_PENDING, message)));
        } else if (workload.queue().why() != null
                && !workload.placed().isEmpty()
                && QueuedWorkloads.of(workload).isEmpty()) {
            update.set(workload.queue().because(null));
        }
    }

    static void avoid(WorkloadUpdate update, Attempt failed, String failure) {
        int doublings = Math.min((failed.number() - 1) % 100, MAX_DOUBLINGS);
        Instant until = update.now.plus(FIRST_AVOIDANCE.multipliedBy(1L << doublings));
        String why = failure + " (avoided until " + until.truncatedTo(ChronoUnit.SECONDS) + ")";
        update.set(update.queue().avoiding(new QueueState.Avoided(failed.cluster(), why, until)));
    }

    /** For a workload that would go back to the queue. Returns whether it has failed instead. */
    static boolean giveUpIfLate(WorkloadUpdate update, Attempt failed, String failure) {
        boolean late = update.hasPassed(Deadlines.giveUpAt(update.workload()));
        if (late) {
            giveUp(update, PendingReason.UNSCHEDULABLE, failed.cluster() + ": " + failure);
        }
        return late;
    }

    private static void giveUp(WorkloadUpdate update, String reason, String why) {
        Workload workload = update.workload();
        String after = Durations.format(requireNonNull(workload.placement().giveUpAfter()));
        String previous = workload.hasAttempt(Attempt::isPresent) ? "; the previous revision stays as it is" : "";
        update.fail(reason, "Gave up after " + after + previous + ". " + why);
    }
}
