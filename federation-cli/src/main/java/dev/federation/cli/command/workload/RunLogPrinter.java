package dev.federation.cli.command.workload;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.FederationException;
import dev.federation.api.client.LogQuery;
import dev.federation.api.client.LogStream;
import dev.federation.api.text.Durations;
import dev.federation.cli.output.TerminalText;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Copies a run's logs to standard output, starting at construction. A failure to read them does not fail the run. */
final class RunLogPrinter {
    private final FederationClient client;
    private final String namespace;
    private final String name;
    private final WriteTrackingStream stdout;
    private final PrintWriter err;
    private final LogStream followed;
    private final BackgroundTask<Boolean> following;

    RunLogPrinter(FederationClient client, String namespace, String name, OutputStream stdout, PrintWriter err) {
        this.client = client;
        this.namespace = namespace;
        this.name = name;
        this.stdout = new WriteTrackingStream(stdout);
        this.err = err;
        followed = client.logs(namespace, name, LogQuery.everything(true), null);
        following = BackgroundTask.start("logs", () -> copy(followed));
    }

    /** Waits for the end of the logs. Gives up after a silence, because a lost cluster never sends the end. */
    void awaitEnd(Duration longestSilence) {
        long seen;
        do {
            seen = stdout.steps.get();
            if (following.await(longestSilence).isPresent()) {
                return;
            }
        } while (stdout.wasBusySince(seen));
        TerminalText.warn(err, "the logs are incomplete: no more came for " + Durations.format(longestSilence));
    }

    /**
     * For logs that never end, such as a Deployment's: stops following, and prints the rest of what was written so far.
     */
    void catchUp() {
        following.thread().interrupt();
        if (following.await(null).orElse(false)) {
            copy(client.logs(namespace, name, LogQuery.everything(false), followed.position()));
        }
    }

    /** Returns true if the copy was interrupted before the end of the logs. */
    private boolean copy(LogStream logs) {
        try (logs) {
            logs.transferTo(stdout);
        } catch (IOException | FederationException failure) {
            if (failure instanceof FederationException && Thread.currentThread().isInterrupted()) {
                return true;
            }
            TerminalText.warn(err, "the logs are incomplete: " + failure.getMessage());
        }
        return false;
    }

    /** Tracks writes, so that a write that blocks on a slow reader is not mistaken for silence. */
    private static final class WriteTrackingStream extends FilterOutputStream {
        /** Odd during a write. */
        private final AtomicLong steps = new AtomicLong();

        WriteTrackingStream(OutputStream out) {
            super(out);
        }

        boolean wasBusySince(long seen) {
            return seen % 2 == 1 || steps.get() != seen;
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            steps.incrementAndGet();
            try {
                out.write(bytes, offset, length);
            } finally {
                steps.incrementAndGet();
            }
        }
    }
}
