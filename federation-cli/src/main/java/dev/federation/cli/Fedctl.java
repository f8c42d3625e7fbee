package dev.federation.cli;

import dev.federation.api.client.FederationException;
import dev.federation.api.text.Durations;
import java.io.InputStream;
import java.time.Duration;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The command line's entry point. */
@Command(
        name = "fedctl",
        description = "Runs Kubernetes manifests on a federation of clusters.",
        footer = "%nSet FEDERATION_URL and FEDERATION_TOKEN, and FEDERATION_CA_FILE for a private CA.")
public final class Fedctl {
    static final int FAILURE = 1;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    private Fedctl() {}

    public static void main(String[] args) {
        System.exit(commandLine(System.getenv(), System.in).execute(args));
    }

    static CommandLine commandLine(Map<String, String> environment, InputStream stdin) {
        Connection connection = new Connection(environment);
        return new CommandLine(new Fedctl())
                .addSubcommand(new ApplyCommand(connection, stdin))
                .addSubcommand(new GetCommand(connection))
                .addSubcommand(new WaitCommand(connection))
                .addSubcommand(new DeleteCommand(connection))
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Duration.class, Fedctl::duration)
                .setExecutionExceptionHandler((failure, command, arguments) -> {
                    if (!(failure instanceof FederationException || failure instanceof IllegalArgumentException)) {
                        throw failure;
                    }
                    command.getErr().println("error: " + Lines.printable(String.valueOf(failure.getMessage())));
                    return FAILURE;
                });
    }

    private static Duration duration(String text) {
        try {
            return Durations.parse(text);
        } catch (IllegalArgumentException refused) {
            throw new CommandLine.TypeConversionException(refused.getMessage());
        }
    }
}
