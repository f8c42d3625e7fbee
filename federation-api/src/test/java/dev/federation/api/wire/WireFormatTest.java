package dev.federation.api.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.HostPort;
import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodShape;
import dev.federation.api.facts.Resources;
import dev.federation.api.facts.Taint;
import dev.federation.api.json.Json;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class WireFormatTest {
    private static final AttemptId ATTEMPT = new AttemptId(UUID.randomUUID(), 2);

    @Test
    void aDeltaSurvivesTheWire() {
        Resources cpu = new Resources(Map.of("cpu", 1500L));
        AgentMessage delta = new AgentMessage.Delta(
                7,
                List.of(
                        new NodeFact(
                                "n1", Map.of("zone", "a"), List.of(new Taint("gpu", "", "NoSchedule")), false, cpu),
                        new PodFact(
                                "ci/p",
                                "n1",
                                new PodShape(
                                        "ci",
                                        Map.of(),
                                        cpu,
                                        List.of(new HostPort("TCP", "0.0.0.0", 80)),
                                        List.of(),
                                        List.of("data")),
                                7,
                                new PodFact.Owner(ATTEMPT, "Pod/p"),
                                false)),
                List.of(new Fact.Key("Pod", "ci/old")),
                List.of(new Report.Ended(ATTEMPT, Report.Ending.KEPT)));

        assertThat(Json.MAPPER.readValue(Json.MAPPER.writeValueAsString(delta), AgentMessage.class))
                .isEqualTo(delta);
    }

    @Test
    void aMessageWithNoFieldsIsKnownByItsType() {
        String text = Json.MAPPER.writeValueAsString(new ServerMessage.OrdersComplete());

        assertThat(text).isEqualTo("{\"type\":\"OrdersComplete\"}");
        assertThat(Json.MAPPER.readValue(text, ServerMessage.class)).isEqualTo(new ServerMessage.OrdersComplete());
    }

    @Test
    void unknownFieldsAreSkippedAndMissingListsAreEmpty() {
        assertThat(Json.MAPPER.readValue("{\"type\":\"Delta\",\"sequence\":1,\"newer\":true}", AgentMessage.class))
                .isEqualTo(new AgentMessage.Delta(1, List.of(), List.of(), List.of()));
    }
}
