package dev.federation.api.client;

import java.time.Duration;
import java.util.function.Consumer;

/**
 * How long a client retries while the server is unavailable.
 *
 * @param patience how long one outage may last; any answer from the server ends the outage
 * @param patienceToConnect the limit instead while the call has never reached the server, because the URL may be wrong
 * @param onOutage called with the first failure of each outage
 */
public record Retries(Duration patience, Duration patienceToConnect, Consumer<FederationException> onOutage) {
    public static final Retries NONE = new Retries(Duration.ZERO, failure -> {});

    /** Uses the same limit for a server that has never been reached. */
    public Retries(Duration patience, Consumer<FederationException> onOutage) {
        this(patience, patience, onOutage);
    }
}
