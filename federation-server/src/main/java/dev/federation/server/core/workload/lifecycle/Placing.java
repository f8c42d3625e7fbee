package dev.federation.server.core.workload.lifecycle;

import dev.federation.api.text.Durations;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.AttemptPhase;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.EvictionReason;
import dev.federation.server.core.workload.Fitting;
import dev.federation.server.core.workload.ObservedStatus;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.RevisionPhase;
import dev.federation.server.core.workload.RunKey;
import dev.federation.server.core.workload.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Acts on the scheduler's choice of a cluster: asks the checks, starts a race, makes an attempt, or updates one. */
final class Placing {
    private Placing() {}

    static void place(WorkloadUpdate update, Event.Placed placed) {
        update.set(update.queue().because(null));
        Workload workload = update.workload();
        Revision revision = workload.revisions().get(placed.revision());
        boolean latest = workload.isLatest(revision);
        if (latest && !revision.permit().hasPassed()) {
            PermitGate.ask(update, placed);
            return;
        }
        if (Permits.needsJobs(workload, revision, placed.cluster())) {
            PermitGate.startJobs(update, revision, placed);
            return;
        }
        if (latest && !revision.wasSent()) {
            update.move(new RevisionPhase.RollingOut());
        }
        Optional<Attempt> existing = workload.attemptIn(placed.cluster());
        Duration startWithin = revision.placement().startWithin();
        Instant startBy = update.now.plus(startWithin).plus(placed.fitting().scaleUp());
        if (existing.isPresent()) {
            revise(update, existing.get(), revision, placed.fitting());
        } else if (revision.placement().candidates() > 0) {
            Attempt candidate = newAttempt(workload, placed, new AttemptPhase.Reserving(startBy));
            update.set(candidate);
            update.note(placed.cluster(), "Reserving", "Attempt " + candidate.number() + " asks for a reservation");
        } else {
            Attempt attempt = newAttempt(workload, placed, new AttemptPhase.Starting(startBy, false));
            send(update, attempt, "Placed", "Attempt " + attempt.number() + " goes to " + attempt.cluster());
        }
    }

    static Attempt newAttempt(Workload workload, Event.Placed placed, AttemptPhase phase) {
        Revision revision = workload.revisions().get(placed.revision());
        Order order = Order.of(revision, placed.fitting(), workload.skippedRuns(revision, placed.cluster()));
        return Attempt.of(workload.nextAttempt(placed), placed.cluster(), phase, order);
    }

    private static void revise(WorkloadUpdate update, Attempt attempt, Revision revision, Fitting fitting) {
        Workload workload = update.workload();
        Order old = attempt.order();
        // The pods that an update keeps were not fitted again, and may still be waiting for new nodes.
        Fitting refitted =
                attempt.isProvisional() ? fitting.waitingAtLeast(old.fitting().scaleUp()) : fitting;
        List<RunKey> finished = new ArrayList<>(workload.skippedRuns(revision, attempt.cluster()));
        finished.addAll(old.skipped());
        Order order = old.revisedTo(Order.of(revision, refitted, finished), update.now);
        ObservedStatus observed = attempt.observed().carriedInto(order.spec());
        for (RunKey run : order.runs()) {
            observed = mayBeCutShort(workload, attempt, revision, run) ? observed.assumingCreated(run) : observed;
        }
        Attempt revised = attempt.with(order).with(observed);
        if (revision.policy().usesOneCluster()) {
            workload.attempts(other -> other.stays() && other.isPresent() && !other.equals(attempt))
                    .forEach(other -> update.moveEviction(other, EvictionReason.DISPLACED));
        }
        revised = attempt.isProvisional() ? StartTimeout.restart(update, revised) : revised;
        if (order.update().resized()) {
            send(update, revised, "Resized", "Attempt " + attempt.number() + " stays in " + attempt.cluster());
        } else {
            send(update, revised, "Updating", "Revision " + revision.number() + " goes to " + attempt.cluster());
        }
    }

    /** A cancelled update may have removed a Job of the good revision while it ran. Going back must not restart it. */
    private static boolean mayBeCutShort(Workload workload, Attempt attempt, Revision good, RunKey run) {
        return workload.isReverting()
                && attempt.wasRevised()
                && attempt.spec().find(run.object()).isEmpty()
                && !good.spec().variants().hooks().containsKey(run.object().id())
                && good.spec().podSets().stream()
                        .anyMatch(pods -> pods.finishes() && pods.ref().equals(run.object()));
    }

    private static void send(WorkloadUpdate update, Attempt attempt, String reason, String message) {

        String share = attempt.policy().dividesReplicas()
                ? ", with a share of " + attempt.spec().replicas()
                : "";
        String nodes = ", whose autoscaler has " + Durations.format(attempt.scaleUp()) + " to add nodes";
        update.set(Rollouts.withDeadline(attempt, update.now));
        update.note(attempt, reason, message + share + (attempt.scaleUp().isZero() ? "" : nodes));
    }
}
