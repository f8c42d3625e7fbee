package dev.federation.api.wire;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.federation.api.facts.Fact;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** From the agent to the server. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface AgentMessage {
    /** Opens every connection. The cluster is known by the UID of its {@code kube-system} namespace. */
    record Hello(int protocol, String agentVersion, String clusterUid) implements AgentMessage {}

    /**
     * A part of a full snapshot, counted from 0. The snapshot takes effect whole, with its last part. The deltas after
     * it count from 1, and report afresh on every attempt that the agent has an order for.
     */
    record SnapshotChunk(int index, boolean last, List<Fact> facts) implements AgentMessage {}

    /** Takes effect whole. No key is both changed and removed, and no report is newer than the facts. */
    record Delta(long sequence, List<Fact> changed, List<Fact.Key> removed, List<Report> reports)
            implements AgentMessage {}

    /**
     * Vouches for the watches, not just the socket.
     *
     * @param problem why the agent cannot see its cluster, which then takes no work until a new snapshot comes
     */
    record Heartbeat(@Nullable String problem) implements AgentMessage {}

    /** To the {@link ServerMessage.Ask} with this id. It is in no order with snapshots and deltas. */
    record Answer(long id, Reply reply) implements AgentMessage {}
}
