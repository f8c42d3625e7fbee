package dev.federation.api.wire;

import java.time.Duration;

/** What both ends must agree on. */
public final class Protocol {
    /** Raised for any change but a new field that the other side may ignore, or may leave out. */
    public static final int VERSION = 1;

    /** Where the agent connects, with its token as a bearer token. */
    public static final String PATH = "/api/v1/agent";

    /** The largest message in either direction. An order holds a whole bundle. */
    public static final int MAX_MESSAGE_BYTES = 32 << 20;

    /** An agent's first message is read as a tree, whatever its protocol, and that may be thirty times the text. */
    public static final int MAX_HELLO_CHARS = 64 << 10;

    /** A candidate that is not allowed this long after it was reserved releases itself. */
    public static final Duration RESERVATION_LASTS = Duration.ofSeconds(30);

    /** How many requests may be open on one connection's side channel. */
    public static final int MAX_OPEN_REQUESTS = 1000;

    private Protocol() {}
}
