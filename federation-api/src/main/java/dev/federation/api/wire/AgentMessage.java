package dev.federation.api.wire;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.Feature;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** From the agent to the server. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface AgentMessage {
    /**
     * Opens every connection. The cluster is known by the UID of its {@code kube-system} namespace.
     *
     * @param features the ids of the agent's {@link Feature}s
     * @param lastCommits by the id of each federation that it has served, the last {@link
     *     ServerMessage.HeartbeatAck#commit} that the agent has heard
     */
    record Hello(
            int protocol, String agentVersion, String clusterUid, Set<String> features, Map<String, Long> lastCommits)
            implements AgentMessage {
        /** With every feature of this release, from an agent that has heard of no commit. */
        public Hello(int protocol, String agentVersion, String clusterUid) {
            this(protocol, agentVersion, clusterUid, Feature.all(), Map.of());
        }

        public Hello knowing(Map<String, Long> commits) {
            return new Hello(protocol, agentVersion, clusterUid, features, commits);
        }
    }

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
    record Answer(long id, AgentReply reply) implements AgentMessage {}
}
