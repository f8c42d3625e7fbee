package dev.federation.cli;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.client.FederationClient;
import dev.federation.api.manifest.BundleReader;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.rest.WorkloadView;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "apply", description = "Submit a manifest as a workload.")
final class ApplyCommand extends ServerCommand {
    @Parameters(paramLabel = "NAME", description = "The workload's name.")
    String name = "";

    @Option(
            names = {"-f", "--filename"},
            required = true,
            paramLabel = "FILE",
            description = "YAML or JSON; - is standard input.")
    String file = "";

    @Option(
            names = "--cluster-selector",
            paramLabel = "SELECTOR",
            description = "The clusters to choose from, as in env=prod,!spot.")
    @Nullable
    String clusterSelector;

    private final InputStream stdin;

    ApplyCommand(Connection connection, InputStream stdin) {
        super(connection);
        this.stdin = stdin;
    }

    @Override
    int run(FederationClient client, PrintWriter out, PrintWriter err) {
        WorkloadView workload =
                client.submit(namespace, name, manifest(), new PlacementOverrides(clusterSelector, null, List.of()));
        for (String warning : requireNonNullElse(workload.warnings(), List.<String>of())) {
            err.println("warning: " + Lines.printable(warning));
        }
        out.println(Lines.summary(workload));
        return 0;
    }

    private byte[] manifest() {
        try (InputStream source = file.equals("-") ? stdin : new FileInputStream(file)) {
            byte[] manifest = source.readNBytes(BundleReader.MAX_BYTES + 1);
            if (manifest.length > BundleReader.MAX_BYTES) {
                throw new IllegalArgumentException(
                        "the manifest is larger than " + (BundleReader.MAX_BYTES >> 20) + " MiB");
            }
            return manifest;
        } catch (IOException unreadable) {
            throw new IllegalArgumentException("cannot read the manifest: " + unreadable.getMessage(), unreadable);
        }
    }
}
