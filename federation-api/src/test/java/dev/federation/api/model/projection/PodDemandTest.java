package dev.federation.api.model.projection;

import static dev.federation.api.Documents.field;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.Documents;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Resources;
import dev.federation.api.json.Field;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/**
 * Each line of {@code pod-demands.jsonl} holds a spec of ours as {@code written}, the resources that kube-apiserver
 * 1.34.3 filled in when it was sent there as a Pod ({@code stored}), and the {@code demand} that follows from
 * Kubernetes' rules.
 */
class PodDemandTest {
    static Stream<Arguments> pods() {
        return Documents.lines("/pod-demands.jsonl")
                .map(line -> Arguments.of(line.get("name").asString(), line));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("pods")
    void aPodTakesTheSameRoomBeforeAndAfterItIsStored(String name, JsonNode pod) {
        Resources expected = LenientFields.resources(pod.get("demand")).plus(new Resources(Map.of(Resources.PODS, 1L)));

        PodTemplate written = PodTemplates.read(Field.of(pod.get("written")), "ci");
        PodFact stored =
                (PodFact) FactSource.PODS.project(pod.get("stored"), "ours").orElseThrow();

        assertThat(written.resources().demand()).isEqualTo(expected);
        assertThat(stored.shape().requests()).isEqualTo(expected);
    }

    @Test
    void overheadIsAddedAndSumsDoNotWrap() {
        PodTemplate pod = PodTemplates.read(field("""
                spec:
                  overhead: {cpu: 250m}
                  containers: [{resources: {requests: {cpu: 1, memory: 7Ei}}}, {resources: {requests: {memory: 7Ei}}}]
                """), "ci");

        assertThat(pod.resources().demand().amounts())
                .isEqualTo(Map.of("cpu", 1250L, "memory", Long.MAX_VALUE, "pods", 1L));
    }
}
