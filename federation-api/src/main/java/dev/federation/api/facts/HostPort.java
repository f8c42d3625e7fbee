package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

/** A port that a pod takes on its node. */
public record HostPort(String protocol, String address, int port) {
    public static final String EVERY_ADDRESS = "0.0.0.0";

    public HostPort {
        requireNonNull(protocol);
        requireNonNull(address);
    }

    public boolean clashesWith(HostPort other) {
        return port == other.port
                && protocol.equals(other.protocol)
                && (address.equals(other.address)
                        || address.equals(EVERY_ADDRESS)
                        || other.address.equals(EVERY_ADDRESS));
    }
}
