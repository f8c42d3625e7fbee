package dev.federation.server.release;

import dev.federation.api.json.Json;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.MarkedObject;
import dev.federation.api.wire.Protocol;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.release.scene.Scene;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/** The agents of a recorded fleet after the server's upgrade. They know no commit's number yet. */
final class ReleasedAgents implements AutoCloseable {
    private final Map<String, SocketAgent> agents = new TreeMap<>();

    /** Returns once each has shown the server the objects that it was ordered to have, and has got its orders. */
    ReleasedAgents(RunningServer server, Recording recorded, Set<String> features) {
        recorded.scene().agents().forEach((cluster, token) -> {
            SocketAgent agent = new SocketAgent(server, token);
            agents.put(cluster, agent);
            agent.send(new AgentMessage.Hello(Protocol.VERSION, "released", "uid", features, Map.of()));
            agent.next(ServerMessage.Welcome.class);
            Scene.sendSnapshot(agent);
            agent.answer(
                    AgentRequest.Survey.class,
                    new AgentReply.Surveyed(objects(recorded.answers().orders().get(cluster)), List.of()));
        });
        agents.values().forEach(agent -> agent.next(ServerMessage.OrdersComplete.class));
    }

    SocketAgent of(String cluster) {
        return agents.get(cluster);
    }

    @Override
    public void close() {
        agents.values().forEach(SocketAgent::close);
    }

    private static List<MarkedObject> objects(List<JsonNode> orders) {
        List<MarkedObject> objects = new ArrayList<>();
        for (JsonNode order : orders) {
            if (Json.MAPPER.treeToValue(order, ServerMessage.class) instanceof ServerMessage.Run run) {
                Delegation work = run.delegation();
                work.objects()
                        .forEach(item -> objects.add(new MarkedObject(
                                work.namespace(), item.ref(), item.ref().id(), work.attempt(), item.digest())));
            }
        }
        return objects;
    }
}
