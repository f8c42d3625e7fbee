package dev.federation.cli.command.admin;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.IssuedToken;
import dev.federation.api.client.TokenRequest;
import dev.federation.cli.command.ServerCommand;
import dev.federation.cli.output.TerminalText;
import java.io.PrintWriter;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "token", description = "Issue a token. Its secret goes to standard output, this once.")
final class CreateTokenCommand extends ServerCommand {
    private static final Set<String> IN_NAMESPACES = Set.of("viewer", "submitter", "approver");

    @Option(
            names = "--role",
            required = true,
            paramLabel = "ROLE",
            description = "admin, submitter, approver, viewer, agent or extender.")
    String role = "";

    @Option(
            names = "--namespaces",
            split = ",",
            paramLabel = "NAMESPACE",
            description = "For a submitter, approver or viewer; * is all. Default: that of -n.")
    @Nullable
    List<String> namespaces;

    @Option(names = "--cluster", paramLabel = "CLUSTER", description = "For an agent.")
    @Nullable
    String cluster;

    @Option(names = "--expires-in", paramLabel = "DURATION", description = "As in 720h. Default: never.")
    @Nullable
    String expiresIn;

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        List<String> scope = namespaces == null && IN_NAMESPACES.contains(role) ? List.of(namespace()) : namespaces;
        IssuedToken issued = client.issueToken(new TokenRequest(role, scope, cluster, expiresIn));
        err.println(TerminalText.printable(
                "token " + issued.id() + " is issued" + (scope == null ? "" : " for " + TerminalText.joined(scope))));
        out.println(TerminalText.printable(issued.token()));
        return 0;
    }
}
