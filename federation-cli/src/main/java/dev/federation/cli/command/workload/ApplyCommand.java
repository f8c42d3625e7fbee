package dev.federation.cli.command.workload;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.SetupClient;
import dev.federation.api.manifest.ManifestFiles;
import dev.federation.api.rest.SetupChanges;
import dev.federation.api.rest.SetupChanges.SetupChange;
import dev.federation.api.rest.SetupKind;
import dev.federation.api.rest.WorkloadView;
import dev.federation.cli.command.ServerCommand;
import dev.federation.cli.connection.RetryOption;
import dev.federation.cli.output.OutputOption;
import dev.federation.cli.output.TerminalText;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "apply",
        description = "Submit a manifest as a workload or its next revision, "
                + "or apply the fleet's Clusters, Namespaces and Checks.")
public final class ApplyCommand extends ServerCommand {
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

    @Option(names = "--dry-run", description = "For Clusters, Namespaces and Checks: only say what would change.")
    boolean dryRun;

    @Mixin
    OutputOption output = new OutputOption();

    @Mixin
    RetryOption retry = new RetryOption();

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        ManifestFiles files = manifest.read(context().stdin, err);
        if (files.isSetup()) {
            return setUp(client, files, out, err);
        }
        if (dryRun) {
            throw usageError("--dry-run is for Clusters, Namespaces and Checks; to try a workload, use fedctl explain");
        }
        if (name == null && files.hasServices() && files.generatesNames()) {
            throw usageError("with generateName, each apply would make another copy of the service; give it a NAME");
        }
        WorkloadView workload =
                manifest.send(() -> client.submit(namespace(), name, manifest.submission(uniqueNames, rerun)));
        manifest.warn(workload.warnings(), err);
        output.print(out, workload, List.of(workload.name()), () -> List.of(TerminalText.summary(workload)));
        return 0;
    }

    private int setUp(FederationClient client, ManifestFiles files, PrintWriter out, PrintWriter err) {
        if (name != null || uniqueNames || rerun || manifest.overridesThePlacement()) {
            throw usageError("the manifest has a Cluster, Namespace or Check, and only a workload takes NAME,"
                    + " --unique-names, --rerun, --cluster-selector, --strategy or --check");
        }
        byte[] body = files.setupBody(namespace(), context().connection.environment());
        SetupChanges changes = manifest.send(() -> new SetupClient(client).apply(namespace(), body, dryRun));
        output.print(
                out,
                changes,
                changes.items().stream().map(SetupChange::name).toList(),
                () -> changes.items().stream().map(this::line).toList());
        if (!dryRun) {
            changes.items().stream()
                    .filter(change -> change.created() && change.kind() == SetupKind.CLUSTER)
                    .forEach(change -> err.println(TerminalText.printable(
                            "To get a token for its agent, run: fedctl cluster join " + change.name())));
        }
        return 0;
    }

    private String line(SetupChange change) {
        String result = change.changedFields().isEmpty()
                ? "unchanged"
                : "configured (" + String.join(", ", change.changedFields()) + ")";
        return TerminalText.printable(change.kind().toString().toLowerCase(Locale.ROOT) + " "
                + (change.namespace() == null ? "" : change.namespace() + "/") + change.name() + " "
                + (change.created() ? "created" : result) + (dryRun ? " (dry run)" : ""));
    }
}
