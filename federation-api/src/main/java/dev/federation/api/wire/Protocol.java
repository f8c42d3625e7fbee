package dev.federation.api.wire;

import java.time.Duration;

/** What both ends must agree on. */
public final class Protocol {
    /** Raise this for any change except a new field that the other side may ignore or leave out. */
    public static final int VERSION = 1;

    /** Where the agent connects, with its token as a bearer token. */
    public static final String PATH = "/api/v1/agent";

    /** The largest message in either direction. An order holds a whole bundle. */
    public static final int MAX_MESSAGE_BYTES = 32 << 20;

    /**
     * An agent's first message is parsed as a tree, whatever its protocol, and a tree can take thirty times the memory
     * of its text.
     */
    public static final int MAX_HELLO_CHARS = 64 << 10;

    /** A candidate cluster releases its reservation if no {@code Allow} order arrives this long after it was made. */
    public static final Duration RESERVATION_LASTS = Duration.ofSeconds(30);

    /** How many {@link AgentRequest}s may be open on one connection. */
    public static final int MAX_OPEN_REQUESTS = 1000;

    private Protocol() {}
}
