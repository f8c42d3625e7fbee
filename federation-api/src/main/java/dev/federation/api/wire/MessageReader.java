package dev.federation.api.wire;

import dev.federation.api.json.Json;
import dev.federation.api.text.Excerpt;
import java.util.OptionalInt;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.exc.InvalidTypeIdException;

/**
 * Parses messages that may come from another release. In every protocol version, each side's first message is a JSON
 * object with a numeric {@code protocol}, so a mismatch can be reported however the rest has changed.
 */
public final class MessageReader {
    private MessageReader() {}

    /** A message that cannot be read. The reason quotes none of its values, which could be a Secret's. */
    public static final class Unreadable extends IllegalArgumentException {
        private static final long serialVersionUID = 1L;

        private Unreadable(String why) {
            super(why);
        }
    }

    /** Parses an agent's first message. If that is in another protocol version, only the version is kept. */
    public static AgentMessage firstFromAgent(String text) {
        if (text.length() > Protocol.MAX_HELLO_CHARS) {
            throw new Unreadable("Hello comes first, and the limit is " + Protocol.MAX_HELLO_CHARS + " characters");
        }
        int protocol = protocolIn(text)
                .orElseThrow(() ->
                        new Unreadable("Hello comes first, with a protocol; the server speaks " + Protocol.VERSION));
        return protocol == Protocol.VERSION
                ? Json.MAPPER.readValue(text, AgentMessage.class)
                : new AgentMessage.Hello(protocol, "", "");
    }

    /**
     * Parses any message from the server. An unknown order throws rather than being skipped, because the server relies
     * on it being carried out.
     */
    public static ServerMessage fromServer(String text) {
        ServerMessage message;
        try {
            message = Json.MAPPER.readValue(text, ServerMessage.class);
        } catch (JacksonException e) {
            protocolIn(text).ifPresent(MessageReader::requireOurs);
            throw new Unreadable(
                    e instanceof InvalidTypeIdException unknown && unknown.getTypeId() != null
                            ? "the server sent a " + Excerpt.quoted(unknown.getTypeId())
                                    + ", which this agent does not know; upgrade the agent"
                            : "the server sent a message that this agent cannot read");
        }
        if (message == null) {
            throw new Unreadable("the server sent an empty message");
        }
        if (message instanceof ServerMessage.Welcome welcome) {
            requireOurs(welcome.protocol());
        }
        return message;
    }

    private static void requireOurs(int protocol) {
        if (protocol != Protocol.VERSION) {
            throw new Unreadable("the server speaks protocol " + protocol + " and this agent " + Protocol.VERSION
                    + "; upgrade the older one");
        }
    }

    private static OptionalInt protocolIn(String text) {
        try {
            JsonNode protocol = Json.MAPPER.readTree(text).path("protocol");
            return protocol.isInt() ? OptionalInt.of(protocol.intValue()) : OptionalInt.empty();
        } catch (JacksonException notJson) {
            return OptionalInt.empty();
        }
    }
}
