package dev.federation.cli.command.workload;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.Milestone;
import dev.federation.cli.connection.RetryOption;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "wait",
        description = "Wait for a workload.",
        footer = "%nExits with 0 once it is there, else with the failed container's code, or 1.")
public final class WaitCommand extends WorkloadCommand {
    @Option(names = "--for", paramLabel = "STATE", description = "placed, running or done (default).")
    Milestone milestone = Milestone.DONE;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "Give up after this long, as in 10m. Default: never.")
    Duration timeout = ChronoUnit.FOREVER.getDuration();

    @Mixin
    RetryOption retry = new RetryOption();

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        return await(retry.waitingClient(client, err, timeout), milestone, timeout, out, err);
    }
}
