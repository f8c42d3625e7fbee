package dev.federation.cli;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.Retries;
import dev.federation.api.text.Durations;
import java.io.PrintWriter;
import java.time.Duration;
import picocli.CommandLine.Option;

/** The option of the commands that outlast a restart of the server. */
final class RetryOption {
    @Option(
            names = "--retry-for",
            paramLabel = "DURATION",
            description = "Give up when the server has been away for this long. Default: 5m.")
    Duration patience = Duration.ofMinutes(5);

    FederationClient patient(FederationClient client, PrintWriter err) {
        return patient(client, err, patience);
    }

    FederationClient patient(FederationClient client, PrintWriter err, Duration atMost) {
        Duration limit = atMost.compareTo(patience) < 0 ? atMost : patience;
        return client.with(new Retries(
                limit,
                failure ->
                        Lines.warn(err, failure.getMessage() + "; trying again for up to " + Durations.format(limit))));
    }
}
