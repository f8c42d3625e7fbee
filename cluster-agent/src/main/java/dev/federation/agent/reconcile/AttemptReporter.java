package dev.federation.agent.reconcile;

import dev.federation.agent.cache.WarningEvent;
import dev.federation.agent.reconcile.observe.ReportedEvents;
import dev.federation.agent.reconcile.shared.AttemptMemory;
import dev.federation.agent.reconcile.shared.ReconcileContext;
import dev.federation.agent.status.RunnableProgress;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.Report.Start;
import dev.federation.api.wire.RunnableStatus;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts an attempt's reports and events into the outbox. A report that equals the last one is not sent again. */
final class AttemptReporter {
    private final AttemptId id;
    private final ReconcileContext context;
    private final AttemptMemory memory;
    private final ReportedEvents reportedEvents = new ReportedEvents();
    private @Nullable Report lastSent;

    AttemptReporter(AttemptId id, ReconcileContext context, AttemptMemory memory) {
        this.id = id;
        this.context = context;
        this.memory = memory;
    }

    void send(Report report) {
        if (context.inSync().get() && !report.equals(lastSent)) {
            lastSent = report;
            context.outbox().put(report);
        }
    }

    /** Sends the new Kubernetes warnings about the attempt's objects, and then the status of its runnables. */
    void sendProgress(
            Delegation delegation,
            Collection<RunnableProgress> progress,
            boolean applied,
            Report.@Nullable Refusal refusal,
            boolean pruning) {
        reportedEvents
                .warnings(id, context.cache(), memory, context.loop().now())
                .forEach(context.outbox()::put);
        List<RunnableStatus> runnables = progress.stream()
                .map(RunnableProgress::status)
                .map(status -> status.withAutoscaled(memory.autoscaled.contains(status.ref())))
                .toList();
        Start start = applied ? RunnableProgress.startOf(progress) : Start.WAITING;
        send(new Report.Progress(
                id, delegation.revision(), applied, start, refusal, runnables, pruning, delegation.sequence()));
    }

    void sendEvent(WarningEvent warning, Instant now) {
        reportedEvents.admit(id, warning, now).ifPresent(context.outbox()::put);
    }

    /** The order was replaced or forgotten, so an answer to it that is still in the outbox must not be sent. */
    void retract() {
        lastSent = null;
        context.outbox().retract(id);
    }

    /** After a new snapshot the server has none of the earlier reports, so all are sent again. */
    void resume() {
        lastSent = null;
        reportedEvents.all().forEach(context.outbox()::put);
    }
}
