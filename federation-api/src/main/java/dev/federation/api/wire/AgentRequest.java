package dev.federation.api.wire;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the server can ask an agent for, apart from orders. Each request is narrow, so that none can read a Secret. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface AgentRequest {
    /** Watches one KeptnWorkloadVersion. The agent sends {@link AgentReply.KeptnStatus} at once and at each change. */
    record WatchKeptn(String namespace, String name) implements AgentRequest {}

    /**
     * Reads the logs of an attempt's present and future pods.
     *
     * <p>The agent sends one {@link AgentReply.Logs} at once, and one more after each {@link ServerMessage.More}.
     *
     * @param positions how far the server has stored each container's log
     * @param ran the ids of the attempt's Pods and Jobs that are known to have run, and so should have a log
     */
    record FollowLogs(AttemptId attempt, String namespace, List<LogPosition> positions, List<String> ran)
            implements AgentRequest {}

    /**
     * Lists the objects that carry this federation's labels. The agent sends one {@link AgentReply.Surveyed}.
     *
     * @param named the objects, by namespace, that the agent should get by name if it may not list their kind
     */
    record Survey(Map<String, Set<ObjectRef>> named) implements AgentRequest {}

    /** Deletes exactly these objects, which no workload owns. {@link AgentReply.StraysRemoved} answers, once. */
    record RemoveStrays(List<MarkedObject> objects) implements AgentRequest {}
}
