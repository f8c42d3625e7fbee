package dev.federation.api.manifest.parse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.Documents;
import dev.federation.api.json.Json;
import dev.federation.api.manifest.Manifests;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/**
 * Each line of {@code kubectl-answers.jsonl} holds an awkward input of ours and the objects that kubectl 1.34.3
 * printed for it, or null where it failed. To add one, save the input and record the output of {@code kubectl patch
 * --local -f FILE -p '{}' --type=merge -o json}.
 */
class KubectlAgreementTest {
    static Stream<Arguments> answers() {
        return Documents.lines("/kubectl-answers.jsonl")
                .map(line -> Arguments.of(
                        line.get("name").asString(), line.get("input").asString(), line.get("objects")));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("answers")
    void readsWhatKubectlReadsAndRefusesTheRest(String name, String input, JsonNode objects) {
        if (objects.isNull()) {
            Manifests.assertRefused(ManifestException.Kind.UNREADABLE, input).containsPattern("line \\d");
            return;
        }
        ArrayNode read = Json.MAPPER.createArrayNode();
        ManifestDocument.all(ManifestParser.parse(input.getBytes(StandardCharsets.UTF_8)))
                .forEach(document -> read.add(document.tree()));

        assertThat(read.equals(KubectlAgreementTest::compare, objects))
                .as("read %s, kubectl %s", read, objects)
                .isTrue();
    }

    /** kubectl prints a large float without an exponent, so that it reads back as an integer. */
    private static int compare(JsonNode ours, JsonNode theirs) {
        if (ours.isDouble() && theirs.isBigInteger()) {
            return Double.compare(ours.doubleValue(), theirs.bigIntegerValue().doubleValue());
        }
        return ours.equals(theirs) ? 0 : 1;
    }
}
