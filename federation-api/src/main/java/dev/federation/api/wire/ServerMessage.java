package dev.federation.api.wire;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** From the server to the agent. The server commits a decision before it sends the message. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface ServerMessage {
    record Welcome(int protocol, String federationId, String cluster, Duration heartbeatEvery)
            implements ServerMessage {
        public Welcome(String federationId, String cluster, Duration heartbeatEvery) {
            this(Protocol.VERSION, federationId, cluster, heartbeatEvery);
        }
    }

    /** The server is about to close the connection, for this reason. */
    record Refused(String reason) implements ServerMessage {}

    /**
     * The server has now sent, on this connection, an order for every attempt that it knows in this cluster. The agent
     * acts on no order before this message. It then forgets all other attempts, and leaves their objects alone.
     */
    record OrdersComplete() implements ServerMessage {}

    /** Make the attempt's objects exist, and report on them. An order replaces the attempt's previous one. */
    record Run(Delegation delegation) implements ServerMessage {}

    /**
     * Hold room for the attempt's pods with placeholder pods (stand-ins), and create none of its objects. {@link
     * Report.Reservation} answers. Only the Namespace and the runnables come with their documents; the other items have
     * empty ones.
     *
     * @param within how long the server waits for the reservation
     */
    record Reserve(Delegation delegation, Duration within) implements ServerMessage {}

    /**
     * A {@link Run} for the attempt that won the race among candidates: hand the reserved room over to the real pods.
     * If the cluster has neither the reservation nor a runnable of the attempt, the agent creates nothing and reports a
     * {@link Report.Refusal}.
     */
    record Allow(Delegation delegation) implements ServerMessage {}

    /** Remove the attempt, but only if its work can still run elsewhere afterwards. {@link Report.Ended} answers. */
    record Withdraw(Delegation delegation) implements ServerMessage {}

    /**
     * Remove these objects and their pods, whatever state they are in, and the attempt's stand-ins. A candidate that
     * lost the race has only stand-ins. {@link Report.Ended} answers.
     */
    record Remove(AttemptId attempt, String namespace, List<ObjectRef> objects, Cause cause) implements ServerMessage {
        /** Why the objects are removed, which decides what stays. */
        public enum Cause {
            /** The user has deleted the workload. A StatefulSet's PVCs go if its retention policy says so. */
            DELETED,
            /** The objects are removed at once, and every PVC stays. */
            STOPPED,
            /** The workload goes on elsewhere. Every PVC stays, and a CronJob first finishes its runs. */
            MOVED
        }

        public Remove {
            cause = requireNonNullElse(cause, Cause.STOPPED);
        }
    }

    /**
     * The server has recorded these Pods and Jobs in {@link Delegation#created()}, so the Pods no longer need their
     * finalizer.
     */
    record Stored(AttemptId attempt, Set<String> created) implements ServerMessage {}

    /** The server has stored the attempt's end, or has given up on it: drop its order and touch nothing. */
    record Forget(AttemptId attempt) implements ServerMessage {}

    /**
     * Answers a heartbeat. The server also sends one unasked before the orders of a commit.
     *
     * @param commit the number of the server's last commit, for the agent's next {@link AgentMessage.Hello}. It is zero
     *     until the server has compared its database with what this cluster knows
     * @param ordersFollow whether orders follow. The agent then stores the number before it acts on the next message
     */
    record HeartbeatAck(long commit, boolean ordersFollow) implements ServerMessage {
        public HeartbeatAck() {
            this(0, false);
        }
    }

    /**
     * Opens a request, which is not stored. Any number of {@link AgentMessage.Answer}s follow under its id, until it is
     * cancelled or the connection ends.
     */
    record Ask(long id, AgentRequest request) implements ServerMessage {}

    record Cancel(long id) implements ServerMessage {}

    /** The server has stored the last reply to an {@link AgentRequest.FollowLogs}, so the agent may send the next. */
    record More(long id) implements ServerMessage {}

    /** The work whose logs an {@link AgentRequest.FollowLogs} reads has ended, so no more pods will appear. */
    record Conclude(long id) implements ServerMessage {}
}
