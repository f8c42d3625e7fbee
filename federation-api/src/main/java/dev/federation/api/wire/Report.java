package dev.federation.api.wire;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.federation.api.facts.AttemptId;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the agent has to say about one attempt. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface Report {
    AttemptId attempt();

    /**
     * The whole present state of an attempt under a {@code Run} order, sent whenever it changes.
     *
     * @param applied whether every object of this revision is in the cluster
     * @param runnables one for each runnable of the revision
     * @param droppedRemain whether some of {@link Delegation#dropped()} are still there
     * @param sequence the {@link Delegation#sequence()} that this answers; null from an agent of release 0.1.0
     */
    record Progress(
            AttemptId attempt,
            int revision,
            boolean applied,
            Start start,
            @Nullable Refusal refusal,
            List<RunnableStatus> runnables,
            boolean droppedRemain,
            @Nullable Integer sequence)
            implements Report {
        /** With nothing dropped left in the cluster, and about whichever order has this revision. */
        public Progress(
                AttemptId attempt,
                int revision,
                boolean applied,
                Start start,
                @Nullable Refusal refusal,
                List<RunnableStatus> runnables) {
            this(attempt, revision, applied, start, refusal, runnables, false, null);
        }
    }

    /**
     * The present state of an attempt under a {@code Reserve} order, sent whenever it changes.
     *
     * @param message the reason for any state except {@code RESERVED}
     */
    record Reservation(
            AttemptId attempt, Room room, @Nullable String message) implements Report {}

    /** What a {@code Withdraw} or {@code Remove} still waits for, sent whenever that changes. */
    record Removing(AttemptId attempt, String waitingFor) implements Report {}

    /** The answer to {@code Withdraw} or {@code Remove}. */
    record Ended(AttemptId attempt, Ending ending) implements Report {}

    /**
     * A Kubernetes event about one of the attempt's objects or pods.
     *
     * @param uid the event's UID, by which the server recognizes a repeat
     * @param object as in {@code Pod web-0}
     */
    record Observed(AttemptId attempt, String uid, Instant at, String object, String reason, String message)
            implements Report {}

    /** Whether the member's scheduler has bound the pods. */
    enum Start {
        /** Objects are still to be created, or a pod that should be bound by now is not. */
        WAITING,
        /** The only pods that are missing are suspended or gated, by their user's wish. */
        HELD,
        /** Every pod that should exist by now is bound. */
        BOUND
    }

    /** The state of a reservation, which holds room with placeholder pods (stand-ins). */
    enum Room {
        /** A stand-in is yet to be made or bound. */
        SOUGHT,
        /** Every stand-in is bound. */
        RESERVED,
        /** The member will not take the pods. */
        REFUSED,
        /** The pods are invalid, so no cluster could accept them. */
        INVALID,
        /** No {@code Allow} order came in time, so the agent released the room. It does not reserve again. */
        LAPSED
    }

    enum Ending {
        /** Removed as ordered, pods included. */
        REMOVED,
        /** Removed, and no pod of a Pod or Job was ever bound. */
        WITHDRAWN,
        /** The attempt had already started, so it was not withdrawn and nothing was removed. */
        KEPT,
        /** Removed, but a pod of a Pod or Job may have been bound. */
        INTERRUPTED
    }

    /**
     * Why the member will not take an object. The agent has created none of the objects that come after it in the
     * order.
     *
     * @param reason {@code Invalid}, {@code Forbidden}, {@code Conflict}, {@code NotAllowed} or the like
     * @param message names the object, and quotes the API server
     * @param everywhere whether no cluster could accept it
     */
    record Refusal(String reason, String message, boolean everywhere) {}
}
