package dev.federation.cli.command;

import dev.federation.cli.connection.ConnectionSettings;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The options that every command takes, and the environment and streams of the process. */
public abstract class CommandContext {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAMESPACE",
            scope = ScopeType.INHERIT,
            description = "Default: default.")
    @Nullable
    public String namespace;

    public final ConnectionSettings connection;
    public final InputStream stdin;
    /** For logs, which are bytes and not text. */
    public final OutputStream stdout;

    public final BooleanSupplier onTerminal;

    protected CommandContext(
            ConnectionSettings connection, InputStream stdin, OutputStream stdout, BooleanSupplier onTerminal) {
        this.onTerminal = onTerminal;
        this.connection = connection;
        this.stdin = stdin;
        this.stdout = stdout;
    }
}
