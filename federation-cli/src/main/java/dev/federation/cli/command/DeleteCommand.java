package dev.federation.cli.command;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.FederationException;
import dev.federation.api.rest.Remains;
import dev.federation.cli.connection.RetryOption;
import dev.federation.cli.output.Columns;
import java.io.PrintWriter;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "delete", description = "Delete a workload, cluster or check, or revoke a token.")
public final class DeleteCommand extends ServerCommand {
    private static final Columns<Remains.Remnant> REMAINS = new Columns<Remains.Remnant>()
            .and("NAMESPACE", Remains.Remnant::namespace)
            .and("KIND", Remains.Remnant::kind)
            .and("NAME", Remains.Remnant::name)
            .and("WORKLOAD", Remains.Remnant::workload);

    @Parameters(
            arity = "1..2",
            paramLabel = "[TYPE] NAME",
            hideParamSyntax = true,
            completionCandidates = ObjectType.Plurals.class,
            description = "The type is workload (default), cluster, token or check.")
    List<String> words = new ArrayList<>();

    @Option(
            names = "--force",
            description = "Do not wait for a workload's cluster to confirm; fail the work that a cluster holds.")
    boolean force;

    @Option(names = "--ignore-not-found", description = "Succeed if it is not there.")
    boolean ignoreNotFound;

    @Mixin
    RetryOption retry = new RetryOption();

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        try {
            out.println(delete(client, TypeAndName.of(words)));
        } catch (FederationException refused) {
            if (!ignoreNotFound || refused.status() != HttpURLConnection.HTTP_NOT_FOUND) {
                throw refused;
            }
        }
        return 0;
    }

    private String delete(FederationClient client, TypeAndName target) {
        String name = target.name();
        return switch (target.type()) {
            case WORKLOAD -> {
                client.delete(namespace(), name, force);
                yield namespace() + "/" + name + " is being deleted";
            }
            case CLUSTER -> {
                List<Remains.Remnant> remains = List.of();
                if (force) {
                    remains = client.abandonCluster(name).items();
                } else {
                    client.deleteCluster(name, false);
                }
                yield "cluster " + name + " is deleted"
                        + (remains.isEmpty()
                                ? ""
                                : "; these may remain there:\n" + String.join("\n", REMAINS.lines(remains)));
            }
            case TOKEN -> {
                client.revokeToken(name);
                yield "token " + name + " is revoked";
            }
            case NAMESPACE ->
                throw usageError(
                        "a namespace is not deleted here; lift its quota with: fedctl namespace " + name + " --quota");
            case AUDIT -> throw usageError("audit entries cannot be deleted; they expire");
            case CHECK -> {
                client.deleteCheck(namespace(), name);
                yield "check " + namespace() + "/" + name + " is deleted";
            }
        };
    }
}
