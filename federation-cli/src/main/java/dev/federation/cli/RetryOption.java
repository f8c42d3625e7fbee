package dev.federation.cli;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.Retries;
import dev.federation.api.text.Durations;
import java.io.PrintWriter;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option of the commands that outlast a restart of the server. Having it gives a command a client that does. */
final class RetryOption {
    private static final Duration USUAL_PATIENCE = Duration.ofMinutes(5);

    /** Enough for a load balancer to drop a server that has stopped. */
    private static final Duration PATIENCE_TO_CONNECT = Duration.ofSeconds(3);

    @Option(
            names = "--retry-for",
            paramLabel = "DURATION",
            description = "Give up when the server has been away for this long. Default: 5m.")
    @Nullable
    Duration given;

    /** Gives up soon if it cannot connect at all, unless the option is given. */
    FederationClient prompt(FederationClient client, PrintWriter err) {
        return client.with(retries(patience(), requireNonNullElse(given, PATIENCE_TO_CONNECT), err));
    }

    /** Also waits for a server that is not there yet. */
    FederationClient patient(FederationClient client, PrintWriter err) {
        return patient(client, err, patience());
    }

    FederationClient patient(FederationClient client, PrintWriter err, Duration atMost) {
        Duration limit = atMost.compareTo(patience()) < 0 ? atMost : patience();
        return client.with(retries(limit, limit, err));
    }

    private Duration patience() {
        return requireNonNullElse(given, USUAL_PATIENCE);
    }

    private static Retries retries(Duration limit, Duration toConnect, PrintWriter err) {
        return new Retries(
                limit,
                toConnect,
                failure ->
                        Lines.warn(err, failure.getMessage() + "; trying again for up to " + Durations.format(limit)));
    }
}
