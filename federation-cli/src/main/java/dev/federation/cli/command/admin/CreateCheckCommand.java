package dev.federation.cli.command.admin;

import dev.federation.api.client.FederationClient;
import dev.federation.api.manifest.ManifestFiles;
import dev.federation.cli.command.InputFile;
import dev.federation.cli.command.ServerCommand;
import dev.federation.cli.connection.RetryOption;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(name = "check", description = "Define a check, or replace it.")
final class CreateCheckCommand extends ServerCommand {
    @Parameters(paramLabel = "NAME", description = "The check's name.")
    String name = "";

    @Option(names = "--type", paramLabel = "TYPE", description = "external (default), http, prometheus, job or keptn.")
    @Nullable
    String type;

    @Option(names = "--required", description = "Apply it to every workload in the namespace.")
    boolean required;

    @Option(
            names = {"-f", "--filename"},
            paramLabel = "FILE",
            description = "Its definition in YAML or JSON, which the options override; - is standard input.")
    @Nullable
    Path file;

    @Mixin
    RetryOption retry = new RetryOption();

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        Map<String, Object> definition = new LinkedHashMap<>();
        if (file == null) {
            definition.put("type", "external");
        } else {
            read(file).properties().forEach(field -> definition.put(field.getKey(), field.getValue()));
        }
        if (type != null) {
            definition.put("type", type);
        }
        if (required) {
            definition.put("required", true);
        }
        client.defineCheck(namespace(), name, definition);
        out.println("check " + namespace() + "/" + name + " is defined");
        return 0;
    }

    private JsonNode read(Path path) {
        try {
            InputFile input = InputFile.read(path, context().stdin);
            return ManifestFiles.onlyDocument(input.name, input.content);
        } catch (IOException unreadable) {
            throw new IllegalArgumentException("cannot read the definition: " + unreadable.getMessage(), unreadable);
        }
    }
}
