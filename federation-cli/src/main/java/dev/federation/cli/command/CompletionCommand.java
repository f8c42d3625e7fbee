package dev.federation.cli.command;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "completion",
        description = "Print the script that completes fedctl's words in bash and zsh.",
        footer = "%nLoad it with: source <(fedctl completion)")
public final class CompletionCommand implements Runnable {
    @Parameters(arity = "0..1", paramLabel = "SHELL", description = "bash or zsh; the script is the same.")
    Shell shell = Shell.BASH;

    @Spec
    @Nullable
    CommandSpec spec;

    enum Shell {
        BASH,
        ZSH
    }

    @Override
    public void run() {
        CommandSpec root = requireNonNull(spec).root();
        root.commandLine().getOut().println(AutoComplete.bash(root.name(), root.commandLine()));
    }
}
