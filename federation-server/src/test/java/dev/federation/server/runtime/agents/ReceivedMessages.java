package dev.federation.server.runtime.agents;

import static java.util.Objects.requireNonNull;

import dev.federation.api.json.Json;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.MessageReader;
import java.time.Instant;

/** What {@link AgentMessageReader} does to a message before the loop sees it, for tests that have no socket. */
public final class ReceivedMessages {
    private static final Instant NOW = Instant.parse("2030-01-02T00:00:00Z");

    private ReceivedMessages() {}

    public static AgentMessage cleaned(String text) {
        AgentMessage message = requireNonNull(Json.MAPPER.readValue(text, AgentMessage.class));
        if (message instanceof AgentMessage.Hello) {
            return AgentMessageSanitizer.of((AgentMessage.Hello) MessageReader.firstFromAgent(text));
        }
        if (message instanceof AgentMessage.Delta delta) {
            return AgentMessageSanitizer.of(delta, NOW);
        }
        if (message instanceof AgentMessage.Heartbeat heartbeat) {
            return AgentMessageSanitizer.of(heartbeat);
        }
        return message instanceof AgentMessage.Answer answer ? AgentMessageSanitizer.of(answer) : message;
    }
}
