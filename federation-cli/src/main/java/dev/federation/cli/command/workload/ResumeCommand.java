package dev.federation.cli.command.workload;

import dev.federation.api.client.FederationClient;
import java.io.PrintWriter;
import picocli.CommandLine.Command;

@Command(name = "resume", description = "Let a workload go on from a restored backup, even if it may have run since.")
public final class ResumeCommand extends WorkloadCommand {
    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        client.resume(namespace(), name());
        out.println(namespace() + "/" + name() + " is resumed");
        return 0;
    }
}
