package dev.federation.cli.command;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.federation.api.client.FederationClient;
import dev.federation.cli.connection.RetryOption;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A command that talks to the server, and gives the process its exit code. */
public abstract class ServerCommand implements Callable<Integer> {
    @Spec
    @Nullable
    CommandSpec spec;

    protected abstract int run(FederationClient client, PrintWriter out, PrintWriter err);

    @Override
    public final Integer call() {
        var commandLine = requireNonNull(spec).commandLine();
        FederationClient client = context().connection.newClient();
        for (CommandSpec mixin : commandLine.getCommandSpec().mixins().values()) {
            if (mixin.userObject() instanceof RetryOption retry) {
                client = retry.failFastClient(client, commandLine.getErr());
            }
        }
        return run(client, commandLine.getOut(), commandLine.getErr());
    }

    protected final CommandContext context() {
        return (CommandContext) requireNonNull(spec).root().userObject();
    }

    protected final String namespace() {
        return requireNonNullElse(context().namespace, "default");
    }

    public final ParameterException usageError(String problem) {
        return new ParameterException(requireNonNull(spec).commandLine(), problem);
    }
}
