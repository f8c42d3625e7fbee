package dev.federation.cli;

import dev.federation.api.client.FederationClient;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "delete", description = "Delete a workload. Its clusters remove its objects in the background.")
final class DeleteCommand extends ServerCommand {
    @Parameters(paramLabel = "NAME", description = "The workload's name.")
    String name = "";

    DeleteCommand(Connection connection) {
        super(connection);
    }

    @Override
    int run(FederationClient client, PrintWriter out, PrintWriter err) {
        client.delete(namespace, name);
        out.println(namespace + "/" + name + " is being deleted");
        return 0;
    }
}
