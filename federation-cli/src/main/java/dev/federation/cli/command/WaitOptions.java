package dev.federation.cli.command;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --wait}, for a command that starts something. */
public final class WaitOptions {
    @Option(names = "--wait", description = "Return only when it is done.")
    boolean wait;

    @Option(names = "--timeout", paramLabel = "DURATION", description = "Wait, but no longer than this.")
    @Nullable
    Duration timeout;

    public boolean wanted() {
        return wait || timeout != null;
    }

    public Duration limit() {
        return requireNonNullElse(timeout, ChronoUnit.FOREVER.getDuration());
    }
}
