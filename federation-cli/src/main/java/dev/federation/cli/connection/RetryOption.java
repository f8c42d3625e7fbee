package dev.federation.cli.connection;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.Retries;
import dev.federation.api.text.Durations;
import dev.federation.cli.output.TerminalText;
import java.io.PrintWriter;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The option {@code --retry-for}. A command that has this mixin gets a client that retries while the server restarts.
 */
public final class RetryOption {
    private static final Duration DEFAULT_OUTAGE_LIMIT = Duration.ofMinutes(5);

    /** Enough for a load balancer to drop a server that has stopped. */
    private static final Duration DEFAULT_CONNECT_LIMIT = Duration.ofSeconds(3);

    @Option(
            names = "--retry-for",
            paramLabel = "DURATION",
            description = "Give up when the server has been away for this long. Default: 5m.")
    @Nullable
    Duration retryFor;

    /** A client that gives up after a few seconds if it cannot connect at all, unless {@code --retry-for} is given. */
    public FederationClient failFastClient(FederationClient client, PrintWriter err) {
        return client.with(retries(outageLimit(), requireNonNullElse(retryFor, DEFAULT_CONNECT_LIMIT), err));
    }

    /** A client that waits the full time even for a server that it has never reached. */
    public FederationClient waitingClient(FederationClient client, PrintWriter err) {
        return waitingClient(client, err, outageLimit());
    }

    public FederationClient waitingClient(FederationClient client, PrintWriter err, Duration atMost) {
        Duration limit = atMost.compareTo(outageLimit()) < 0 ? atMost : outageLimit();
        return client.with(retries(limit, limit, err));
    }

    private Duration outageLimit() {
        return requireNonNullElse(retryFor, DEFAULT_OUTAGE_LIMIT);
    }

    private static Retries retries(Duration limit, Duration toConnect, PrintWriter err) {
        return new Retries(
                limit,
                toConnect,
                failure -> TerminalText.warn(
                        err, failure.getMessage() + "; trying again for up to " + Durations.format(limit)));
    }
}
