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
     * The first message of every connection.
     *
     * @param clusterUid the UID of the {@code kube-system} namespace, which identifies the cluster
     * @param features the ids of the agent's {@link Feature}s
     * @param lastCommits the last {@link ServerMessage.HeartbeatAck#commit} that the agent has heard from each
     *     federation that it has served, by the federation's id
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
     * One part of a full snapshot; {@code index} starts at 0. The snapshot takes effect as a whole when its last part
     * arrives. The deltas after it are numbered from 1, and report again on every attempt that the agent has an order
     * for.
     */
    record SnapshotChunk(int index, boolean last, List<Fact> facts) implements AgentMessage {}

    /**
     * Changes since the previous message, which take effect together. No key is both changed and removed, and no report
     * is newer than the facts.
     */
    record Delta(long sequence, List<Fact> changed, List<Fact.Key> removed, List<Report> reports)
            implements AgentMessage {}

    /**
     * Says that the agent's watches on its cluster work, not only that the socket is open.
     *
     * @param problem why the agent cannot see its cluster. The cluster then gets no work until a new snapshot arrives
     */
    record Heartbeat(@Nullable String problem) implements AgentMessage {}

    /** Answers the {@link ServerMessage.Ask} with this id. Answers are not ordered relative to snapshots and deltas. */
    record Answer(long id, AgentReply reply) implements AgentMessage {}
}
