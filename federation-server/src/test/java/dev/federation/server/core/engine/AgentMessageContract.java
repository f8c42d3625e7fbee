package dev.federation.server.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.Fact;
import dev.federation.api.json.Json;
import dev.federation.api.wire.AgentMessage;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.fuzz.Contract;
import dev.federation.server.runtime.agents.ReceivedMessages;
import dev.federation.server.support.Samples;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;

/**
 * Any message is either refused before the loop, which costs only its connection, or the loop takes it and goes on
 * placing.
 */
public final class AgentMessageContract implements Contract {
    private static final String PROBE = Yaml.bundle(
            Yaml.withSpec(Yaml.job("plain", 1, 1), "runtimeClassName: name, tolerations: [{operator: Exists}]"),
            Yaml.withSpec(
                    Yaml.pod("claiming", 1),
                    "volumes: [{name: a, persistentVolumeClaim: {claimName: id}},"
                            + " {name: b, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce],"
                            + " resources: {requests: {storage: 1}}}}}}]"));

    /** The sample facts, one in a message, and in the namespace of the work that is placed. */
    @Override
    public List<String> examples() {
        Stream<String> facts = Samples.of(Fact.class).stream()
                .map(fact -> new AgentMessage.Delta(1, List.of(fact), List.of(), List.of()))
                .map(Json.MAPPER::writeValueAsString)
                .map(text -> text.replace(":\"id\"", ":\"ci/id\"").replace(":\"node\"", ":\"n0\""));
        return Stream.concat(Samples.asJson(AgentMessage.class).stream(), facts).toList();
    }

    @Override
    public boolean accepts(byte[] input) {
        AgentMessage message;
        ClusterModel snapshot = new ClusterModel();
        try {
            message = ReceivedMessages.cleaned(new String(input, StandardCharsets.UTF_8));
            if (message instanceof AgentMessage.SnapshotChunk chunk) {
                chunk.facts().forEach(snapshot::put);
            }
        } catch (JacksonException | IllegalArgumentException | NullPointerException refused) {
            // The last is how AgentMessageSanitizer refuses a missing field.
            return false;
        }
        assertThat(ReceivedMessages.cleaned(Json.MAPPER.writeValueAsString(message)))
                .isEqualTo(message);
        if (!(message instanceof AgentMessage.Answer)) {
            tell(message, snapshot);
        }
        return true;
    }

    private static void tell(AgentMessage message, ClusterModel snapshot) {
        Story story = new Story();
        story.register("east", Map.of(), List.of(), false);
        ScriptedMember agent = story.connect("east", TestFacts.nodes(4));
        assertThat(story.submit("first", Yaml.job("first", 1, 1)).id()).isEqualTo(Samples.WORKLOAD);
        story.turn(plane -> {
            if (message instanceof AgentMessage.Hello hello) {
                plane.agents().hello(agent, hello);
            } else if (message instanceof AgentMessage.Delta delta) {
                plane.agents().delta(agent, delta);
            } else if (message instanceof AgentMessage.Heartbeat heartbeat) {
                plane.agents().heartbeat(agent, heartbeat);
            } else {
                plane.agents().snapshot(agent, snapshot);
            }
        });
        story.submit("second", PROBE);
        story.cluster("east");
    }
}
