package dev.federation.cli;

import dev.federation.api.client.FederationClient;
import dev.federation.api.json.Json;
import dev.federation.api.rest.Page;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.core.json.JsonWriteFeature;

@Command(name = "get", description = "Show workloads or clusters.")
final class GetCommand extends ServerCommand {
    @Parameters(index = "0", paramLabel = "TYPE", description = "workloads or clusters.")
    Type type = Type.WORKLOADS;

    @Parameters(index = "1", arity = "0..1", paramLabel = "NAME", description = "Show only this one.")
    @Nullable
    String name;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "table (default) or json.")
    Format format = Format.TABLE;

    enum Type {
        WORKLOADS,
        WORKLOAD,
        CLUSTERS,
        CLUSTER
    }

    enum Format {
        TABLE,
        JSON
    }

    GetCommand(Connection connection) {
        super(connection);
    }

    @Override
    int run(FederationClient client, PrintWriter out, PrintWriter err) {
        List<String> lines = switch (type) {
            case WORKLOADS, WORKLOAD ->
                show(
                        name == null ? client.workloads(namespace) : List.of(client.workload(namespace, name)),
                        Lines::workloads);
            case CLUSTERS, CLUSTER ->
                show(name == null ? client.clusters() : List.of(client.cluster(name)), Lines::clusters);
        };
        lines.forEach(out::println);
        return 0;
    }

    private <T> List<String> show(List<T> items, Function<List<T>, List<String>> table) {
        if (format == Format.TABLE) {
            return table.apply(items);
        }
        Object document = name == null ? new Page<>(items, null) : items.get(0);
        // Escaped, the JSON is the same whatever encoding the terminal has.
        return List.of(Json.MAPPER
                .writerWithDefaultPrettyPrinter()
                .with(JsonWriteFeature.ESCAPE_NON_ASCII)
                .writeValueAsString(document));
    }
}
