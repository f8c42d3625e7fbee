package dev.federation.server.core.workload.lifecycle;

import dev.federation.api.rest.Phase;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.HistoryEntry;
import dev.federation.server.core.workload.Mode;
import dev.federation.server.core.workload.QueueState;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Revisions;
import dev.federation.server.core.workload.Runs;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.status.WorkloadStatus;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Every change to a workload starts here. */
public final class Lifecycle {
    private Lifecycle() {}

    /** What an event has made of a workload, which is null if it is gone. */
    public record Result(@Nullable Workload next, List<HistoryEntry> history) {}

    /** Its first revision follows the last that its name had. For {@code keptIn}, see {@link QueueState}. */
    public static Result begin(
            UUID id,
            WorkloadKey key,
            int lastRevision,
            Event.Submitted submitted,
            @Nullable CheckRequest answers,
            @Nullable String keptIn,
            Instant now) {
        Revision first = NewRevision.of(lastRevision + 1, submitted, submitted.spec(), List.of(), false, null);
        Revisions all = new Revisions(first, null, null, null, 0);
        QueueState queue = QueueState.from(now, null, keptIn);
        Workload next = new Workload(id, key, now, answers, new Mode.Active(), all, List.of(), 0, Runs.NONE, queue);
        return new Result(next, List.of(new HistoryEntry(now, "Submitted", "Revision " + first.number(), null, null)));
    }

    /**
     * Records the event, and reconciles. An event that no longer applies leaves the workload as it is.
     *
     * @throws DeclinedException if a user's request cannot be granted now
     */
    public static Result step(Workload workload, Event event, Instant now) {
        WorkloadUpdate update = new WorkloadUpdate(workload, event, now);
        Recorder.record(update);
        Reconciler.reconcile(update);
        Workload next = update.workload();
        if (Removals.isGone(next, event)) {
            return new Result(null, List.of());
        }
        Invariants.check(workload, next);
        if (!next.deleting() && !(event instanceof Event.Placed) && !next.equals(workload)) {
            noteNewPhase(WorkloadStatus.of(workload).phase(), update);
        }
        return new Result(next, update.history());
    }

    /** Queueing, placing and passing a check have history entries of their own. */
    private static void noteNewPhase(Phase before, WorkloadUpdate update) {
        WorkloadStatus after = WorkloadStatus.of(update.workload());
        boolean passed = before == Phase.WAITING && update.workload().outcome() == null;
        if (after.phase() != before && after.phase() != Phase.PENDING && !passed) {
            update.note(after.phase().toString(), after.describe());
        }
    }
}
