package dev.federation.agent.delegation;

import dev.federation.agent.inventory.Cause;
import dev.federation.agent.inventory.Warning;
import dev.federation.agent.status.Standing;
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

/** Decides, on the loop, when an attempt's {@link DroppedObjects} are due for removal. */
final class Pruning {
    /** A shorter wait is ordinary, and worth no event. */
    private static final Duration LONG_WAIT = Duration.ofSeconds(1);

    private final AttemptId id;
    private List<ObjectRef> remaining = List.of();
    private List<ObjectRef> removed = List.of();
    private @Nullable Cause waitingFor;
    private Instant waitingSince = Instant.MIN;

    Pruning(AttemptId id) {
        this.id = id;
    }

    /** The server goes on listing objects as dropped until it has heard that they are gone. */
    void ordered(Delegation delegation, boolean sameContent) {
        List<ObjectRef> dropped = DroppedObjects.of(delegation);
        removed = sameContent ? removed : List.of();
        remaining = removed.containsAll(dropped) ? List.of() : dropped;
    }

    List<ObjectRef> remaining() {
        return remaining;
    }

    /** For a revision that is applied. */
    boolean isDue(Map<Delegation.Item, Standing> standings) {
        return !remaining.isEmpty()
                && standings.entrySet().stream()
                        .filter(entry -> serves(entry.getKey()))
                        .allMatch(entry -> entry.getValue().status().state() == RunnableStatus.State.AVAILABLE);
    }

    /** A bare Pod that always restarts is a service too. */
    private static boolean serves(Delegation.Item runnable) {
        RunnableKind kind = RunnableKind.of(runnable.ref()).orElseThrow();
        return kind == RunnableKind.POD
                ? runnable.document()
                        .at("/spec/restartPolicy")
                        .stringValue("Always")
                        .equals("Always")
                : !kind.runsOnce();
    }

    void done() {
        removed = remaining;
        remaining = List.of();
    }

    /** The event that says what the removal waits for, once that has lasted. */
    Optional<Warning> waits(Delegation delegation, Cause cause, Instant now) {
        if (!cause.equals(waitingFor)) {
            waitingFor = cause;
            waitingSince = now;
        }
        return now.isBefore(waitingSince.plus(LONG_WAIT))
                ? Optional.empty()
                : Optional.of(new Warning(
                        Pass.eventUid(id + "/" + delegation.revision() + "/" + cause),
                        now,
                        delegation.namespace(),
                        new ObjectRef("v1", "Namespace", delegation.namespace()),
                        "",
                        new Cause("DroppedObjectsRemain", cause.message())));
    }
}
