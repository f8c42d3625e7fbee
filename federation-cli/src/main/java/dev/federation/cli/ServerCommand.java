package dev.federation.cli;

import static java.util.Objects.requireNonNull;

import dev.federation.api.client.FederationClient;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A command that talks to the server, and gives the process its exit code. */
abstract class ServerCommand implements Callable<Integer> {
    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAMESPACE",
            description = "Default: ${DEFAULT-VALUE}.")
    String namespace = "default";

    @Spec
    @Nullable
    CommandSpec spec;

    private final Connection connection;

    ServerCommand(Connection connection) {
        this.connection = connection;
    }

    abstract int run(FederationClient client, PrintWriter out, PrintWriter err);

    @Override
    public final Integer call() {
        var commandLine = requireNonNull(spec).commandLine();
        return run(connection.open(), commandLine.getOut(), commandLine.getErr());
    }
}
