package dev.federation.cli.command.admin;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.SetupClient;
import dev.federation.api.manifest.HiddenSecrets;
import dev.federation.api.rest.SetupKind;
import dev.federation.api.text.Excerpt;
import dev.federation.cli.command.ObjectType;
import dev.federation.cli.command.ServerCommand;
import dev.federation.cli.connection.RetryOption;
import dev.federation.cli.output.OutputOption;
import dev.federation.cli.output.TerminalText;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(
        name = "export",
        description = "Print clusters, namespaces and checks as manifests for apply. With -n, only that namespace's.")
public final class ExportCommand extends ServerCommand {
    @Parameters(
            arity = "0..2",
            paramLabel = "TYPE [NAME]",
            hideParamSyntax = true,
            description = "clusters, namespaces or checks. Default: all three.")
    List<String> words = new ArrayList<>();

    @Mixin
    OutputOption output = new OutputOption();

    @Mixin
    RetryOption retry = new RetryOption();

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        List<String> parts = words.size() == 1 ? List.of(words.get(0).split("/", 2)) : words;
        SetupKind kind = parts.isEmpty() ? null : kind(parts.get(0));
        String name = parts.size() < 2 ? null : parts.get(1);
        List<JsonNode> manifests = new SetupClient(client)
                .export().stream()
                        .filter(manifest -> isWanted(manifest, kind, name))
                        .toList();
        if (name != null && manifests.isEmpty()) {
            throw new IllegalArgumentException("there is no " + kind + " " + Excerpt.quoted(name) + " to export");
        }
        output.print(
                out,
                new TreeMap<>(Map.of("apiVersion", "v1", "kind", "List", "items", manifests)),
                manifests.stream()
                        .map(manifest -> text(manifest, "/metadata/name"))
                        .toList(),
                () -> manifests.stream()
                        .map(manifest -> "---\n" + OutputOption.yaml(manifest) + secretComments(manifest))
                        .flatMap(String::lines)
                        .toList());
        return 0;
    }

    private SetupKind kind(String word) {
        return switch (ObjectType.parse(word)) {
            case CLUSTER -> SetupKind.CLUSTER;
            case NAMESPACE -> SetupKind.NAMESPACE;
            case CHECK -> SetupKind.CHECK;
            case WORKLOAD, TOKEN, AUDIT -> throw usageError("only clusters, namespaces and checks can be exported");
        };
    }

    private boolean isWanted(JsonNode manifest, @Nullable SetupKind kind, @Nullable String name) {
        String itsKind = text(manifest, "/kind");
        String itsName = text(manifest, "/metadata/name");
        if ((kind != null && !itsKind.equals(kind.toString())) || (name != null && !itsName.equals(name))) {
            return false;
        }
        String namespace = context().namespace;
        return namespace == null
                || kind == SetupKind.CLUSTER
                || (kind == SetupKind.NAMESPACE && name != null)
                || namespace.equals(itsKind.equals("Namespace") ? itsName : text(manifest, "/metadata/namespace"));
    }

    /** Comments that name the variables from which apply takes the hidden values. */
    private static String secretComments(JsonNode manifest) {
        return HiddenSecrets.in(manifest.path("spec")).stream()
                .map(place -> "# " + (place.key() == null ? place.setting() : place.key())
                        + " keeps its value, unless this is set: "
                        + place.variable(text(manifest, "/metadata/namespace"), text(manifest, "/metadata/name")))
                .map(comment -> TerminalText.printable(comment) + "\n")
                .collect(Collectors.joining());
    }

    private static String text(JsonNode manifest, String pointer) {
        return manifest.at(pointer).stringValueOpt().orElse("");
    }
}
