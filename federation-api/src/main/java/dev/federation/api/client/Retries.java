package dev.federation.api.client;

import java.time.Duration;
import java.util.function.Consumer;

/**
 * How a client rides out a server that is away.
 *
 * @param patience how long one outage may last; an answer from the server ends it
 * @param patienceToConnect in its place until a call has once reached the server, since the URL may be wrong
 * @param onOutage hears of the first failure of each outage
 */
public record Retries(Duration patience, Duration patienceToConnect, Consumer<FederationException> onOutage) {
    public static final Retries NONE = new Retries(Duration.ZERO, failure -> {});

    /** As patient with a server that it has never reached. */
    public Retries(Duration patience, Consumer<FederationException> onOutage) {
        this(patience, patience, onOutage);
    }
}
