package dev.federation.cli.command.cluster;

import dev.federation.api.client.FederationClient;
import dev.federation.api.rest.ClusterView;
import dev.federation.cli.command.ServerCommand;
import dev.federation.cli.connection.RetryOption;
import dev.federation.cli.output.OutputOption;
import dev.federation.cli.output.StandardColumns;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "register", description = "Register a cluster, or change it. What is not given stays as it is.")
public final class RegisterCommand extends ServerCommand {
    @Parameters(paramLabel = "CLUSTER", description = "The cluster's name.")
    String name = "";

    @Mixin
    ClusterOptions options = new ClusterOptions();

    @Mixin
    OutputOption output = new OutputOption();

    @Mixin
    RetryOption retry = new RetryOption();

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        ClusterView cluster = client.registerCluster(name, options.change(this));
        output.print(
                out,
                cluster,
                List.of(name),
                () -> StandardColumns.clusters(output.wide()).lines(List.of(cluster)));
        return 0;
    }
}
