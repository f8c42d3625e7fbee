package dev.federation.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.federation.api.client.FederationClient;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A command that talks to the server, and gives the process its exit code. */
abstract class ServerCommand implements Callable<Integer> {
    @Spec
    @Nullable
    CommandSpec spec;

    abstract int run(FederationClient client, PrintWriter out, PrintWriter err);

    @Override
    public final Integer call() {
        var commandLine = requireNonNull(spec).commandLine();
        FederationClient client = fedctl().connection.open();
        for (CommandSpec mixin : commandLine.getCommandSpec().mixins().values()) {
            if (mixin.userObject() instanceof RetryOption retry) {
                client = retry.prompt(client, commandLine.getErr());
            }
        }
        return run(client, commandLine.getOut(), commandLine.getErr());
    }

    final Fedctl fedctl() {
        return (Fedctl) requireNonNull(spec).root().userObject();
    }

    final String namespace() {
        return requireNonNullElse(fedctl().namespace, "default");
    }

    final ParameterException misuse(String problem) {
        return new ParameterException(requireNonNull(spec).commandLine(), problem);
    }
}
