package dev.federation.cli;

import dev.federation.api.client.FederationClient;
import java.io.PrintWriter;
import picocli.CommandLine.Command;

@Command(name = "resume", description = "Let a workload go on from a restored backup, even if it may have run since.")
final class ResumeCommand extends WorkloadCommand {
    @Override
    int run(FederationClient client, PrintWriter out, PrintWriter err) {
        client.resume(namespace(), name());
        out.println(namespace() + "/" + name() + " is resumed");
        return 0;
    }
}
