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
import java.util.List;
import java.util.Set;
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

    @Test
    void aRenamedOrChangedFieldIsALossAndANewOneIsNone() {
        JsonNode earlier = Json.MAPPER.readTree("{\"a\": [{\"b\": 1}], \"c\": 2}");

        assertThat(Losses.between(earlier, Json.MAPPER.readTree("{\"a\": [{\"z\": 1}], \"c\": \"2\"}")))
                .containsExactly("/a/0/b was 1 and is missing", "/c was 2 and is \"2\"");
        assertThat(Losses.between(earlier, Json.MAPPER.readTree("{\"a\": [{\"b\": 1, \"z\": 1}], \"c\": 2}")))
                .isEmpty();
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
