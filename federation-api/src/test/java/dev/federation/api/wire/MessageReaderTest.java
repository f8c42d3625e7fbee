package dev.federation.api.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.json.Json;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MessageReaderTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'type': 'Hello', 'protocol': 99}",
                "{'type': 'Hello', 'clusterUid': ['a', 'b'], 'protocol': 99}",
                "{'kind': 'greeting', 'protocol': 99}"
            })
    void anAgentsProtocolIsReadWhateverElseItsHelloHolds(String hello) {
        assertThat(MessageReader.firstFromAgent(json(hello))).isEqualTo(new AgentMessage.Hello(99, "", ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "hello", "[1]", "{'type': 'Heartbeat'}", "{'type': 'Hello', 'protocol': [1, 2]}"})
    void aFirstMessageWithoutAProtocolIsToldTheServers(String text) {
        assertThatThrownBy(() -> MessageReader.firstFromAgent(json(text)))
                .hasMessageEndingWith("the server speaks " + Protocol.VERSION);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'type': 'Welcome', 'protocol': 99}                       | speaks protocol 99 and this agent
            {'type': 'Welcome', 'cluster': {'a': 1}, 'protocol': 99}  | speaks protocol 99 and this agent
            {'type': 'Greeting', 'protocol': 99}                      | speaks protocol 99 and this agent
            {'type': 'Pause', 'data': 'hunter2'}                      | "Pause", which this agent does not know
            {'type': 'Ask', 'request': {'type': 'Exec'}}              | "Exec", which this agent does not know
            {'type': 'Cancel', 'id': 'hunter2'}                       | cannot read
            hunter2                                                   | cannot read
            null                                                      | empty message
            """)
    void anAgentSaysWhyItCannotFollowItsServer(String text, String why) {
        assertThatThrownBy(() -> MessageReader.fromServer(json(text)))
                .isInstanceOf(MessageReader.Unreadable.class)
                .hasMessageContaining(why)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aFirstMessageMayBeAsLongAsTheLimitAndNoLonger() {
        String hello = json("{'protocol': 99}");
        String longest = hello + " ".repeat(Protocol.MAX_HELLO_CHARS - hello.length());
        assertThat(MessageReader.firstFromAgent(longest)).isEqualTo(new AgentMessage.Hello(99, "", ""));
        assertThatThrownBy(() -> MessageReader.firstFromAgent(longest + " ")).hasMessageEndingWith("65536 characters");
    }

    @Test
    void bothSidesIgnoreAFieldThatTheyDoNotKnow() {
        AgentMessage hello = new AgentMessage.Hello(Protocol.VERSION, "1.0", "uid");
        ServerMessage welcome = new ServerMessage.Welcome("f", "east", Duration.ofSeconds(5));

        assertThat(MessageReader.firstFromAgent(withNewField(hello))).isEqualTo(hello);
        assertThat(MessageReader.fromServer(withNewField(welcome))).isEqualTo(welcome);
    }

    private static String withNewField(Object message) {
        return json("{'later': {'a': [1]}, ")
                + Json.MAPPER.writeValueAsString(message).substring(1);
    }

    private static String json(String text) {
        return text.replace('\'', '"');
    }
}
