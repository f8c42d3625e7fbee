package dev.federation.cli.command.workload;

import dev.federation.api.client.FederationClient;
import dev.federation.cli.connection.RetryOption;
import dev.federation.cli.output.TerminalText;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "cancel",
        description = "Stop a workload as Failed, and keep its logs. An update that is not done goes back instead.")
public final class CancelCommand extends WorkloadCommand {
    @Option(names = "--revision", paramLabel = "N", description = "Refuse if the latest revision is another.")
    @Nullable
    Integer revision;

    @Mixin
    RetryOption retry = new RetryOption();

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        out.println(TerminalText.summary(client.cancel(namespace(), name(), revision)));
        return 0;
    }
}
