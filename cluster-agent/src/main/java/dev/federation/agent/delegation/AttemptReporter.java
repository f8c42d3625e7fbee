package dev.federation.agent.delegation;

import dev.federation.agent.inventory.Warning;
import dev.federation.agent.status.Standing;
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
    private final AttemptContext shared;
    private final History history;
    private final Observations observations = new Observations();
    private @Nullable Report lastSent;

    AttemptReporter(AttemptId id, AttemptContext shared, History history) {
        this.id = id;
        this.shared = shared;
        this.history = history;
    }

    void send(Report report) {
        if (shared.acting().get() && !report.equals(lastSent)) {
            lastSent = report;
            shared.outbox().put(report);
        }
    }

    /** Sends the new Kubernetes warnings about the attempt's objects, and then the status of its runnables. */
    void sendProgress(
            Delegation delegation,
            Collection<Standing> standings,
            boolean applied,
            Report.@Nullable Refusal refusal,
            boolean pruning) {
        observations
                .warnings(id, shared.inventory(), history, shared.loop().now())
                .forEach(shared.outbox()::put);
        List<RunnableStatus> runnables = standings.stream()
                .map(Standing::status)
                .map(status -> status.withAutoscaled(history.autoscaled.contains(status.ref())))
                .toList();
        Start start = applied ? Standing.startOf(standings) : Start.WAITING;
        send(new Report.Progress(id, delegation.revision(), applied, start, refusal, runnables, pruning));
    }

    void sendEvent(Warning warning, Instant now) {
        observations.admit(id, warning, now).ifPresent(shared.outbox()::put);
    }

    /** The order was replaced or forgotten, so an answer to it that is still in the outbox must not be sent. */
    void retract() {
        lastSent = null;
        shared.outbox().retract(id);
    }

    /** After a new snapshot the server has none of the earlier reports, so all are sent again. */
    void resume() {
        lastSent = null;
        observations.all().forEach(shared.outbox()::put);
    }
}
