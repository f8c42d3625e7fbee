package dev.federation.cli.command.workload;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.LogQuery;
import dev.federation.api.client.LogStream;
import dev.federation.cli.connection.RetryOption;
import java.io.IOException;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "logs", description = "Print a workload's logs.")
public final class LogsCommand extends WorkloadCommand {
    @Option(
            names = {"-f", "--follow"},
            description = "Wait for the start, and go on until the workload has finished.")
    boolean follow;

    @Option(names = "--cluster", paramLabel = "CLUSTER", description = "Only this cluster's.")
    @Nullable
    String cluster;

    @Option(names = "--pod", paramLabel = "POD", description = "Only this pod's.")
    @Nullable
    String pod;

    @Option(
            names = {"-c", "--container"},
            paramLabel = "CONTAINER",
            description = "Only this container's.")
    @Nullable
    String container;

    @Option(
            names = "--tail",
            paramLabel = "LINES",
            description = "Start this many lines before the end. Default: -1, all.")
    int tail = -1;

    @Mixin
    RetryOption retry = new RetryOption();

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        LogQuery query = new LogQuery(follow, cluster, pod, container, tail < 0 ? null : tail);
        try (LogStream logs =
                (follow ? retry.waitingClient(client, err) : client).logs(namespace(), name(), query, null)) {
            logs.transferTo(context().stdout);
            return 0;
        } catch (IOException unwritable) {
            throw new IllegalArgumentException("cannot write the logs: " + unwritable.getMessage(), unwritable);
        }
    }
}
