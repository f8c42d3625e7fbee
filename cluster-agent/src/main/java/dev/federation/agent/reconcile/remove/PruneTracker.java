package dev.federation.agent.reconcile.remove;

import dev.federation.agent.cache.StatusCause;
import dev.federation.agent.cache.WarningEvent;
import dev.federation.agent.reconcile.shared.ReconcilePass;
import dev.federation.agent.status.RunnableProgress;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.RunnableStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides, on the loop, when to run {@link DroppedObjectPruner} for an attempt. */
public final class PruneTracker {
    /** A shorter wait is normal, and gets no event. */
    private static final Duration LONG_WAIT = Duration.ofSeconds(1);

    private final AttemptId id;
    private List<ObjectRef> remaining = List.of();
    private List<ObjectRef> removed = List.of();
    private @Nullable StatusCause waitingFor;
    private Instant waitingSince = Instant.MIN;

    public PruneTracker(AttemptId id) {
        this.id = id;
    }

    /**
     * Remembers what was removed, because the server lists objects as dropped until it has heard that they are gone.
     */
    public void orderReceived(Delegation delegation, boolean sameContent) {
        List<ObjectRef> dropped = DroppedObjectPruner.of(delegation);
        removed = sameContent ? removed : List.of();
        remaining = removed.containsAll(dropped) ? List.of() : dropped;
    }

    public List<ObjectRef> remaining() {
        return remaining;
    }

    /** Pruning is due once every long-running runnable is available. Call only for a revision that is applied. */
    public boolean isDue(Map<Delegation.Item, RunnableProgress> progress) {
        return !remaining.isEmpty()
                && progress.entrySet().stream()
                        .filter(entry -> isLongRunning(entry.getKey()))
                        .allMatch(entry -> entry.getValue().status().state() == RunnableStatus.State.AVAILABLE);
    }

    /** A bare Pod with {@code restartPolicy: Always} is long-running too. */
    private static boolean isLongRunning(Delegation.Item runnable) {
        RunnableKind kind = RunnableKind.of(runnable.ref()).orElseThrow();
        return kind == RunnableKind.POD
                ? runnable.document()
                        .at("/spec/restartPolicy")
                        .stringValue("Always")
                        .equals("Always")
                : !kind.runsOnce();
    }

    public void done() {
        removed = remaining;
        remaining = List.of();
    }

    /** The event that says what pruning waits for; empty until the same cause has lasted for {@link #LONG_WAIT}. */
    public Optional<WarningEvent> waitEvent(Delegation delegation, StatusCause cause, Instant now) {
        if (!cause.equals(waitingFor)) {
            waitingFor = cause;
            waitingSince = now;
        }
        return now.isBefore(waitingSince.plus(LONG_WAIT))
                ? Optional.empty()
                : Optional.of(new WarningEvent(
                        ReconcilePass.eventUid(id + "/" + delegation.revision() + "/" + cause),
                        now,
                        delegation.namespace(),
                        new ObjectRef("v1", "Namespace", delegation.namespace()),
                        "",
                        new StatusCause("DroppedObjectsRemain", cause.message())));
    }
}
