package dev.federation.cli;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.FederationException;
import dev.federation.api.client.LogQuery;
import dev.federation.api.client.LogStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;

/** Copies a run's logs to standard output from the moment it is made. Trouble with them does not fail the run. */
final class RunLogs {
    private final FederationClient client;
    private final String namespace;
    private final String name;
    private final OutputStream stdout;
    private final PrintWriter err;
    private final LogStream followed;
    private final Task<Boolean> following;

    RunLogs(FederationClient client, String namespace, String name, OutputStream stdout, PrintWriter err) {
        this.client = client;
        this.namespace = namespace;
        this.name = name;
        this.stdout = stdout;
        this.err = err;
        followed = client.logs(namespace, name, LogQuery.everything(true), null);
        following = Task.start("logs", () -> copy(followed));
    }

    void awaitEnd() {
        following.await(null);
    }

    /** For logs that have no end, as a service's: stops following, and shows what is left of those written so far. */
    void catchUp() {
        following.thread().interrupt();
        if (following.await(null).orElse(false)) {
            copy(client.logs(namespace, name, LogQuery.everything(false), followed.position()));
        }
    }

    /** Returns whether it was stopped with more to come. */
    private boolean copy(LogStream logs) {
        try (logs) {
            logs.transferTo(stdout);
        } catch (IOException | FederationException failure) {
            if (failure instanceof FederationException && Thread.currentThread().isInterrupted()) {
                return true;
            }
            Lines.warn(err, "the logs are incomplete: " + failure.getMessage());
        }
        return false;
    }
}
