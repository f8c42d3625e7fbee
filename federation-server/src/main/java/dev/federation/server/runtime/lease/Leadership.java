package dev.federation.server.runtime.lease;

import java.net.InetSocketAddress;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Who is active, as far as this server knows. */
public sealed interface Leadership {
    /** This server. */
    record ThisServer() implements Leadership {}

    /** Another. The address is null if it has none yet, or none that leads to it from here. */
    record OtherServer(UUID holder, @Nullable InetSocketAddress address) implements Leadership {}

    /** None that is known, for a reason that callers may be told. */
    record NoServer(String why) implements Leadership {}
}
