package dev.federation.api.wire;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** From the server to the agent. Everything in it is committed already. */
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
     * Every attempt that the server knows in this cluster has been ordered on this connection. The agent acts on none
     * before this, and now forgets the others, leaving their objects alone.
     */
    record OrdersComplete() implements ServerMessage {}

    /** Make the attempt's objects exist, and report on them. An order replaces the attempt's previous one. */
    record Run(Delegation delegation) implements ServerMessage {}

    /**
     * Hold room for the attempt's pods with stand-ins, and create none of its objects. {@link Report.Reservation}
     * answers. Only the Namespace and the runnables come with their documents; the other items have empty ones.
     *
     * @param within how long the server waits for the reservation
     */
    record Reserve(Delegation delegation, Duration within) implements ServerMessage {}

    /**
     * A {@link Run} for the attempt that won its race: hand the reserved room over to the real pods. An attempt that
     * has neither its reservation nor a runnable in the cluster creates nothing, and reports a {@link Report.Refusal}.
     */
    record Allow(Delegation delegation) implements ServerMessage {}

    /** Take the attempt back, provided that its work can then still run elsewhere. {@link Report.Ended} answers. */
    record Withdraw(Delegation delegation) implements ServerMessage {}

    /**
     * Remove these objects and their pods, whatever they are doing, and the attempt's stand-ins. A candidate that lost
     * has only those. {@link Report.Ended} answers.
     */
    record Remove(AttemptId attempt, String namespace, List<ObjectRef> objects, Cause cause) implements ServerMessage {
        /** Why the objects go, which decides what is spared. */
        public enum Cause {
            /** The user has deleted the workload. A StatefulSet's PVCs go if its retention policy says so. */
            DELETED,
            /** They stop at once, and every PVC stays. */
            STOPPED,
            /** The workload goes on elsewhere. Every PVC stays, and a CronJob first finishes its runs. */
            MOVED
        }

        public Remove {
            cause = requireNonNullElse(cause, Cause.STOPPED);
        }
    }

    /** The attempt's {@link Delegation#created()} has grown to this, so its Pods need their finalizer no longer. */
    record Stored(AttemptId attempt, Set<String> created) implements ServerMessage {}

    /** The server has stored the attempt's end, or has given up on it: drop its order and touch nothing. */
    record Forget(AttemptId attempt) implements ServerMessage {}

    /**
     * Answers a heartbeat, and also comes unasked before the orders of a commit.
     *
     * @param commit the number of the server's last commit, for the agent's next {@link AgentMessage.Hello}; zero
     *     until the server has compared its database with what this cluster knows
     * @param ordersFollow whether it came unasked. The agent stores the number before it acts on the next message
     */
    record HeartbeatAck(long commit, boolean ordersFollow) implements ServerMessage {
        public HeartbeatAck() {
            this(0, false);
        }
    }

    /**
     * Opens a request on the side channel, of which nothing is stored. Any number of {@link AgentMessage.Answer}s
     * follow under its id, until it is cancelled or the connection ends.
     */
    record Ask(long id, AgentRequest request) implements ServerMessage {}

    record Cancel(long id) implements ServerMessage {}

    /** The last reply to a {@link AgentRequest.FollowLogs} is stored, so the next may come. */
    record More(long id) implements ServerMessage {}

    /** The work that a {@link AgentRequest.FollowLogs} is about is over, so no further pod is to be expected. */
    record Conclude(long id) implements ServerMessage {}
}
