package dev.federation.server.core.workload.lifecycle;

import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.AttemptPhase;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.EvictionReason;
import dev.federation.server.core.workload.HistoryEntry;
import dev.federation.server.core.workload.Outcome;
import dev.federation.server.core.workload.Permit;
import dev.federation.server.core.workload.QueueState;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.RevisionPhase;
import dev.federation.server.core.workload.Revisions;
import dev.federation.server.core.workload.Runs;
import dev.federation.server.core.workload.Workload;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A workload while one event is applied to it, with the history entries so far. Only this class changes phases. */
final class WorkloadUpdate {
    final Instant now;
    private final Event event;
    private final List<HistoryEntry> history = new ArrayList<>();
    private Workload workload;

    WorkloadUpdate(Workload workload, Event event, Instant now) {
        this.workload = workload;
        this.event = event;
        this.now = now;
    }

    Workload workload() {
        return workload;
    }

    List<Attempt> attempts(Predicate<Attempt> test) {
        return workload.attempts(test);
    }

    Optional<Attempt> attemptIn(String cluster, Predicate<Attempt> test) {
        return workload.existingIn(cluster).filter(test);
    }

    Revision revision() {
        return workload.revision();
    }

    Revisions revisions() {
        return workload.revisions();
    }

    QueueState queue() {
        return workload.queue();
    }

    Runs runs() {
        return workload.runs();
    }

    List<HistoryEntry> history() {
        return List.copyOf(history);
    }

    /** Calls the handler if the event is of this type. */
    <E extends Event> void on(Class<E> type, BiConsumer<WorkloadUpdate, E> handler) {
        if (type.isInstance(event)) {
            handler.accept(this, type.cast(event));
        }
    }

    /**
     * Time counts only with {@link Event.DeadlinePassed}. Before it sends that, the server tells the workload of every
     * cluster that it cannot see, so that no attempt times out because its report could not arrive.
     */
    boolean isDue(Optional<Instant> deadline) {
        return event instanceof Event.DeadlinePassed && hasPassed(deadline);
    }

    boolean hasPassed(Optional<Instant> deadline) {
        return deadline.isPresent() && !deadline.get().isAfter(now);
    }

    void set(Workload next) {
        workload = next;
    }

    void set(Attempt next) {
        attempts(old -> old.number() == next.number() && old.cluster().equals(next.cluster()))
                .forEach(old -> Transitions.require(old.phase(), next.phase()));
        workload = workload.with(next);
    }

    void set(Revision next) {
        set(workload.revisions().with(next));
    }

    void set(Revisions next) {
        workload = workload.with(next);
    }

    void set(Permit next) {
        set(workload.revision().with(next));
    }

    void set(QueueState next) {
        workload = workload.with(next);
    }

    void set(Runs next) {
        workload = workload.with(next);
    }

    /** An attempt that is being evicted remains so in its new phase. */
    Attempt move(Attempt attempt, AttemptPhase next) {
        return change(attempt, next.withEviction(attempt.eviction()));
    }

    /** With null, calls the eviction off. Either way the rollout no longer waits for the attempt. */
    Attempt moveEviction(Attempt attempt, @Nullable EvictionReason reason) {
        return change(attempt.availableBy(null), attempt.phase().withEviction(reason));
    }

    void move(RevisionPhase next) {
        Transitions.require(workload.revision().phase(), next);
        set(workload.revision().in(next));
    }

    void remove(Attempt attempt) {
        move(attempt, new AttemptPhase.Removing(attempt.withdrawnBecause(), null));
    }

    void abandon(Attempt attempt) {
        move(attempt, new AttemptPhase.Abandoned(attempt.eviction()));
    }

    /** Forgets the attempt, and orders its cluster nothing more. */
    void drop(Attempt attempt) {
        workload = workload.without(attempt);
    }

    /** Gives up all holds and candidates. A hold just ends, but a candidate has stand-in pods to remove. */
    void releaseRoom() {
        workload.attempts(Attempt::isHeld).forEach(this::drop);
        workload.candidates().forEach(candidate -> move(candidate, new AttemptPhase.Releasing()));
    }

    /** Ends the latest revision, unless it has ended. After a failure, the previous one serves on where it runs. */
    void end(Outcome outcome) {
        if (workload.outcome() != null) {
            return;
        }
        boolean sent = workload.wasSent();
        Revision previous = workload.previous();
        boolean previousRuns = previous != null && workload.hasAttempt(one -> one.mayRun() && one.isAt(previous));
        if (sent && (outcome.succeeded() || !previousRuns)) {
            forgetPrevious();
        }
        if (outcome.succeeded()) {
            set(workload.revisions().withLastGood(null));
        }
        releaseRoom();
        move(new RevisionPhase.Ended(outcome, sent, false));
    }

    void fail(String reason, String message) {
        end(Outcome.failure(reason, message, now));
    }

    /** Whoever may submit could otherwise replace a check's Job with one that passes. */
    void requireNoCheckJob() {
        CheckRequest request = workload.answers();
        if (request != null) {
            throw DeclinedException.conflict(
                    "Workload " + workload.key() + " is the Job of check " + request.check() + " for workload "
                            + request.key() + ", and cannot be changed; send that one with rerun=true instead");
        }
    }

    void forgetPrevious() {
        set(workload.revisions().withPrevious(null));
    }

    /** Names the workload's cluster if it has just one. */
    void note(String reason, String message) {
        List<Attempt> staying = workload.staying();
        note(staying.size() == 1 ? staying.get(0).cluster() : null, reason, message);
    }

    void note(Attempt attempt, String reason, String message) {
        note(attempt.cluster(), reason, message);
    }

    void note(@Nullable String cluster, String reason, String message) {
        note(new HistoryEntry(now, reason, message, cluster, null));
    }

    void note(HistoryEntry entry) {
        history.add(entry);
    }

    private Attempt change(Attempt attempt, AttemptPhase next) {
        Transitions.require(attempt.phase(), next);
        Attempt changed = attempt.in(next);
        set(changed);
        return changed;
    }
}
