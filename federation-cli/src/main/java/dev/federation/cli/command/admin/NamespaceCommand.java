package dev.federation.cli.command.admin;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.NamespaceChange;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Selectors;
import dev.federation.api.rest.NamespaceView;
import dev.federation.api.rest.SelectorView;
import dev.federation.cli.command.ServerCommand;
import dev.federation.cli.connection.RetryOption;
import dev.federation.cli.output.OutputOption;
import dev.federation.cli.output.StandardColumns;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "namespace",
        description = "Set a namespace's quota, weight or clusters. What is not given stays as it is.")
public final class NamespaceCommand extends ServerCommand {
    @Parameters(paramLabel = "NAMESPACE", description = "The namespace's name.")
    String name = "";

    @Option(
            names = "--quota",
            arity = "0..1",
            split = ",",
            paramLabel = "RESOURCE=AMOUNT",
            description = "Its whole quota, over all clusters; none if no value follows.")
    @Nullable
    Map<String, String> quota;

    @Option(names = "--weight", paramLabel = "N", description = "Its share when namespaces wait for room.")
    @Nullable
    Integer weight;

    @Option(
            names = "--cluster-selector",
            arity = "0..1",
            paramLabel = "SELECTOR",
            description = "The clusters that its work may go to, as in env=prod; all if no value follows.")
    @Nullable
    String clusterSelector;

    @Mixin
    OutputOption output = new OutputOption();

    @Mixin
    RetryOption retry = new RetryOption();

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        NamespaceView namespace = quota == null && weight == null && clusterSelector == null
                ? client.namespace(name)
                : client.changeNamespace(
                        name,
                        new NamespaceChange(
                                quota,
                                weight,
                                clusterSelector == null ? null : SelectorView.of(parsed(clusterSelector))));
        output.print(
                out,
                namespace,
                List.of(name),
                () -> StandardColumns.namespaces().lines(List.of(namespace)));
        return 0;
    }

    private LabelSelector parsed(String selector) {
        try {
            return Selectors.parse(selector);
        } catch (IllegalArgumentException wrong) {
            throw usageError("--cluster-selector: " + wrong.getMessage());
        }
    }
}
