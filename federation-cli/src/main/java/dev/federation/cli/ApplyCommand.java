package dev.federation.cli;

import dev.federation.api.client.FederationClient;
import dev.federation.api.rest.WorkloadView;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "apply", description = "Submit a manifest as a workload, or as its next revision.")
final class ApplyCommand extends ServerCommand {
    @Parameters(
            arity = "0..1",
            paramLabel = "NAME",
            description = "The workload's name. Default: its first runnable's.")
    @Nullable
    String name;

    @Mixin
    ManifestOptions manifest = new ManifestOptions();

    @Option(names = "--unique-names", description = "Give its Pods, Jobs, ConfigMaps and Secrets a suffix.")
    boolean uniqueNames;

    @Option(names = "--rerun", description = "Run it again if it has finished.")
    boolean rerun;

    @Mixin
    OutputOption output = new OutputOption();

    @Mixin
    RetryOption retry = new RetryOption();

    @Override
    int run(FederationClient client, PrintWriter out, PrintWriter err) {
        manifest.read(fedctl().stdin, err);
        WorkloadView workload =
                manifest.send(() -> client.submit(namespace(), name, manifest.submission(uniqueNames, rerun)));
        manifest.warn(workload.warnings(), err);
        output.print(out, workload, List.of(workload.name()), () -> List.of(Lines.summary(workload)));
        return 0;
    }
}
