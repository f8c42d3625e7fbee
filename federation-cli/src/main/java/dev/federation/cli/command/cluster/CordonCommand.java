package dev.federation.cli.command.cluster;

import dev.federation.api.client.ClusterChange;
import dev.federation.api.client.FederationClient;
import dev.federation.cli.command.ServerCommand;
import dev.federation.cli.connection.RetryOption;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Stops or resumes giving a cluster new work. */
public abstract class CordonCommand extends ServerCommand {
    @Parameters(paramLabel = "CLUSTER", description = "The cluster's name.")
    String name = "";

    @Mixin
    RetryOption retry = new RetryOption();

    private final boolean cordoned;

    CordonCommand(boolean cordoned) {
        this.cordoned = cordoned;
    }

    @Command(name = "cordon", description = "Give a cluster no new work.")
    public static final class Cordon extends CordonCommand {
        Cordon() {
            super(true);
        }
    }

    @Command(name = "uncordon", description = "Give a cluster work again.")
    public static final class Uncordon extends CordonCommand {
        Uncordon() {
            super(false);
        }
    }

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        // Read the cluster first, because the change alone would register a misspelled name as a new cluster.
        client.registerCluster(client.cluster(name).name(), new ClusterChange(null, null, cordoned, null));
        out.println("cluster " + name + " is " + (cordoned ? "cordoned" : "uncordoned"));
        return 0;
    }
}
