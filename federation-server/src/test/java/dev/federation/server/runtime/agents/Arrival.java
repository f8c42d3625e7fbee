package dev.federation.server.runtime.agents;

import static java.util.Objects.requireNonNull;

import dev.federation.api.json.Json;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.Frames;
import java.time.Instant;

/** What {@link Inbound} does to a message before the loop sees it, for tests that have no socket. */
public final class Arrival {
    private static final Instant NOW = Instant.parse("2030-01-02T00:00:00Z");

    private Arrival() {}

    public static AgentMessage cleaned(String text) {
        AgentMessage message = requireNonNull(Json.MAPPER.readValue(text, AgentMessage.class));
        if (message instanceof AgentMessage.Hello) {
            return Cleaning.of((AgentMessage.Hello) Frames.firstFromAgent(text));
        }
        if (message instanceof AgentMessage.Delta delta) {
            return Cleaning.of(delta, NOW);
        }
        if (message instanceof AgentMessage.Heartbeat heartbeat) {
            return Cleaning.of(heartbeat);
        }
        return message instanceof AgentMessage.Answer answer ? Cleaning.of(answer) : message;
    }
}
