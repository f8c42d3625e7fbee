package dev.federation.cli.command.workload;

import dev.federation.api.client.FederationClient;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "reschedule", description = "Move a workload to another cluster.")
public final class RescheduleCommand extends WorkloadCommand {
    @Option(names = "--force", description = "Even if it has started, has claims, or may still run where it is.")
    boolean force;

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        client.reschedule(namespace(), name(), force);
        out.println(namespace() + "/" + name() + " is being moved");
        return 0;
    }
}
