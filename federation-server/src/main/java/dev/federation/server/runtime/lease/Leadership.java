package dev.federation.server.runtime.lease;

import java.net.InetSocketAddress;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Who is active, as far as this server knows. */
public sealed interface Leadership {
    /** This server is active. */
    record ThisServer() implements Leadership {}

    /** Another server is active. The address is null if it has none yet, or none that reaches it from here. */
    record OtherServer(UUID holder, @Nullable InetSocketAddress address) implements Leadership {}

    /** No server is known to be active. Callers may be told the reason. */
    record NoServer(String why) implements Leadership {}
}
