package dev.federation.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.federation.api.client.FederationException;
import dev.federation.api.text.Durations;
import dev.federation.cli.command.CommandContext;
import dev.federation.cli.command.CompletionCommand;
import dev.federation.cli.command.DeleteCommand;
import dev.federation.cli.command.DescribeCommand;
import dev.federation.cli.command.ExitCodes;
import dev.federation.cli.command.GetCommand;
import dev.federation.cli.command.admin.CreateCommand;
import dev.federation.cli.command.admin.ExportCommand;
import dev.federation.cli.command.admin.NamespaceCommand;
import dev.federation.cli.command.cluster.ClusterCommand;
import dev.federation.cli.command.cluster.CordonCommand;
import dev.federation.cli.command.cluster.DrainCommand;
import dev.federation.cli.command.cluster.RegisterCommand;
import dev.federation.cli.command.cluster.StraysCommand;
import dev.federation.cli.command.workload.AnswerCommand;
import dev.federation.cli.command.workload.ApplyCommand;
import dev.federation.cli.command.workload.CancelCommand;
import dev.federation.cli.command.workload.ExplainCommand;
import dev.federation.cli.command.workload.HistoryCommand;
import dev.federation.cli.command.workload.LogsCommand;
import dev.federation.cli.command.workload.RescheduleCommand;
import dev.federation.cli.command.workload.ResumeCommand;
import dev.federation.cli.command.workload.RollbackCommand;
import dev.federation.cli.command.workload.RunCommand;
import dev.federation.cli.command.workload.WaitCommand;
import dev.federation.cli.connection.ConnectionSettings;
import dev.federation.cli.output.Terminal;
import dev.federation.cli.output.TerminalText;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Map;
import java.util.function.BooleanSupplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;

/** The command line's entry point. */
@Command(
        name = "fedctl",
        description = "Runs Kubernetes manifests on a federation of clusters.",
        footer = "%nSet FEDERATION_URL and one of FEDERATION_TOKEN, FEDERATION_TOKEN_FILE and"
                + " FEDERATION_GITHUB_AUDIENCE. For a private CA, set FEDERATION_CA_FILE.",
        subcommands = {
            RunCommand.class,
            ApplyCommand.class,
            ExportCommand.class,
            GetCommand.class,
            DescribeCommand.class,
            LogsCommand.class,
            WaitCommand.class,
            ExplainCommand.class,
            AnswerCommand.Approve.class,
            AnswerCommand.Reject.class,
            HistoryCommand.class,
            RollbackCommand.class,
            CancelCommand.class,
            RescheduleCommand.class,
            ResumeCommand.class,
            StraysCommand.class,
            DeleteCommand.class,
            ClusterCommand.class,
            RegisterCommand.class,
            CordonCommand.Cordon.class,
            CordonCommand.Uncordon.class,
            DrainCommand.class,
            NamespaceCommand.class,
            CreateCommand.class,
            CompletionCommand.class
        })
public final class Fedctl extends CommandContext {
    private Fedctl(ConnectionSettings connection, InputStream stdin, OutputStream stdout, BooleanSupplier onTerminal) {
        super(connection, stdin, stdout, onTerminal);
    }

    public static void main(String[] args) {
        // By default the JDK does not send a password to a proxy, even the one that HTTPS_PROXY gives.
        System.setProperty("jdk.http.auth.tunneling.disabledSchemes", "");
        // System.out would swallow the error when a pipe is closed.
        System.exit(
                commandLine(System.getenv(), System.in, new FileOutputStream(FileDescriptor.out), Terminal::isAttached)
                        .execute(args));
    }

    public static CommandLine commandLine(
            Map<String, String> environment, InputStream stdin, OutputStream stdout, BooleanSupplier onTerminal) {
        return new CommandLine(new Fedctl(new ConnectionSettings(environment), stdin, stdout, onTerminal))
                .setOut(new PrintWriter(stdout, true, UTF_8))
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Duration.class, Fedctl::duration)
                .setParameterExceptionHandler(Fedctl::reportUsageError)
                .setExecutionExceptionHandler((failure, command, arguments) -> {
                    if (!(failure instanceof FederationException || failure instanceof IllegalArgumentException)) {
                        throw failure;
                    }
                    command.getErr().println("error: " + TerminalText.printable(String.valueOf(failure.getMessage())));
                    return ExitCodes.FAILURE;
                });
    }

    private static int reportUsageError(ParameterException mistake, String[] arguments) {
        CommandLine command = mistake.getCommandLine();
        if (arguments.length == 0) {
            command.usage(command.getErr());
            return ExitCodes.USAGE;
        }
        command.getErr()
                .println("error: " + TerminalText.printable(String.valueOf(mistake.getMessage())) + "; see "
                        + command.getCommandSpec().qualifiedName() + " --help");
        return ExitCodes.USAGE;
    }

    private static Duration duration(String text) {
        try {
            return Durations.parse(text);
        } catch (IllegalArgumentException refused) {
            throw new CommandLine.TypeConversionException(refused.getMessage());
        }
    }
}
