package dev.federation.server.ops.settings;

import java.net.InetSocketAddress;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;

/** The two ports that the server listens on. A port's number may not be known until it is bound. */
public enum ServerPort {
    API("local.server.port"),
    MANAGEMENT("local.management.port");

    private final String property;

    ServerPort(String property) {
        this.property = property;
    }

    /** Null until the port is bound. */
    public @Nullable String number(Environment environment) {
        return environment.getProperty(property);
    }

    /** Whether a connection with this local address came in on this port. */
    public boolean accepted(@Nullable SocketAddress local, Environment environment) {
        return local instanceof InetSocketAddress address
                && String.valueOf(address.getPort()).equals(number(environment));
    }
}
