package dev.federation.server.runtime.lease;

import java.net.InetSocketAddress;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Who is active, as far as this server knows. */
public sealed interface Leadership {
    /** This server. */
    record Ours() implements Leadership {}

    /** Another. The address is null if it has none yet, or none that leads to it from here. */
    record Theirs(UUID holder, @Nullable InetSocketAddress address) implements Leadership {}

    /** None that is known, for a reason that callers may be told. */
    record Nobodys(String why) implements Leadership {}
}
