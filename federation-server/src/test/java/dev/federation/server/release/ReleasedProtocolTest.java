package dev.federation.server.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.Protocol;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.support.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

class ReleasedProtocolTest {
    private static final List<Class<?>> DIRECTIONS = List.of(AgentMessage.class, ServerMessage.class);

    @BeforeAll
    static void record() throws IOException {
        Release.recordIfAsked(release -> {
            for (Class<?> direction : DIRECTIONS) {
                Files.write(file(release, direction), Samples.asJson(direction));
            }
        });
    }

    /** A new protocol number has no file, and so fails here until the server serves the recorded one beside it. */
    @ParameterizedTest
    @MethodSource("dev.federation.server.release.Release#all")
    void everyMessageOfAReleaseIsReadAndWrittenAsItWas(Release release) throws IOException {
        for (Class<?> direction : DIRECTIONS) {
            List<String> messages = Files.readAllLines(file(release, direction));

            assertThat(messages).isNotEmpty().allSatisfy(text -> {
                String again = Json.MAPPER.writeValueAsString(Json.MAPPER.readValue(text, direction));
                assertThat(Losses.between(Json.MAPPER.readTree(text), Json.MAPPER.readTree(again)))
                        .as("changes since %s", release)
                        .isEmpty();
            });
        }
    }

    @ParameterizedTest
    @MethodSource("dev.federation.server.release.Release#all")
    void theServerSendsNoTypeThatTheAgentOfAReleaseCannotRead(Release release) throws IOException {
        assertThat(types(Samples.asJson(ServerMessage.class)))
                .as("the types of messages, against %s", release)
                .isEqualTo(types(Files.readAllLines(file(release, ServerMessage.class))));
    }

    @ParameterizedTest
    @MethodSource("dev.federation.server.release.Release#all")
    void theServerSendsNoEnumValueThatTheAgentOfAReleaseCannotRead(Release release) throws IOException {
        assertThat(newValues(
                        Files.readAllLines(file(release, ServerMessage.class)), Samples.asJson(ServerMessage.class)))
                .as("values that are new since %s", release)
                .isEmpty();
    }

    @Test
    void aNewValueCountsOnlyInAFieldThatTheReleaseHas() {
        List<String> released = List.of("{\"type\": \"Run\", \"items\": [{\"tenure\": \"NEW\"}], \"goal\": \"LENT\"}");
        List<String> now = List.of(
                "{\"type\": \"Run\", \"items\": [{\"tenure\": \"NEW\"}, {\"tenure\": \"LENT\", \"mode\": \"FAST\"}]}");
        assertThat(newValues(released, now)).containsExactly("Run/items/tenure: LENT");
    }

    @Test
    void aRenamedOrChangedFieldIsALossAndANewOneIsNone() {
        JsonNode earlier = Json.MAPPER.readTree("{\"a\": [{\"b\": 1}], \"c\": 2}");

        assertThat(Losses.between(earlier, Json.MAPPER.readTree("{\"a\": [{\"z\": 1}], \"c\": \"2\"}")))
                .containsExactly("/a/0/b was 1 and is missing", "/c was 2 and is \"2\"");
        assertThat(Losses.between(earlier, Json.MAPPER.readTree("{\"a\": [{\"b\": 1, \"z\": 1}], \"c\": 2}")))
                .isEmpty();
    }

    /** In samples, only an enum's field has several texts. An agent skips a field that it does not know. */
    private static List<String> newValues(List<String> released, List<String> now) {
        Map<String, Set<String>> known = textsByField(released);
        List<String> added = new ArrayList<>();
        textsByField(now)
                .forEach((field, texts) -> texts.stream()
                        .filter(text ->
                                known.containsKey(field) && !known.get(field).contains(text))
                        .forEach(text -> added.add(field + ": " + text)));
        return added;
    }

    private static Map<String, Set<String>> textsByField(List<String> messages) {
        Map<String, Set<String>> texts = new TreeMap<>();
        messages.forEach(message -> collect("", Json.MAPPER.readTree(message), texts));
        return texts;
    }

    private static void collect(String field, JsonNode value, Map<String, Set<String>> texts) {
        if (value.isObject()) {
            String owner = field + value.path("type").asString("");
            value.forEachEntry((name, child) -> collect(owner + "/" + name, child, texts));
        } else if (value.isArray()) {
            value.forEach(item -> collect(field, item, texts));
        } else if (value.isString()) {
            texts.computeIfAbsent(field, unused -> new TreeSet<>()).add(value.asString());
        }
    }

    private static Set<String> types(List<String> messages) {
        Set<String> types = new TreeSet<>();
        messages.forEach(text -> types.addAll(Json.MAPPER.readTree(text).findValuesAsString("type")));
        return types;
    }

    private static Path file(Release release, Class<?> direction) {
        return release.file(direction.getSimpleName() + "-" + Protocol.VERSION + ".jsonl");
    }
}
