package dev.federation.cli;

import dev.federation.api.client.FederationClient;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "cancel",
        description = "Stop a workload as Failed, and keep its logs. An update that is not done goes back instead.")
final class CancelCommand extends WorkloadCommand {
    @Option(names = "--revision", paramLabel = "N", description = "Refuse if the latest revision is another.")
    @Nullable
    Integer revision;

    @Mixin
    RetryOption retry = new RetryOption();

    @Override
    int run(FederationClient client, PrintWriter out, PrintWriter err) {
        out.println(Lines.summary(client.cancel(namespace(), name(), revision)));
        return 0;
    }
}
