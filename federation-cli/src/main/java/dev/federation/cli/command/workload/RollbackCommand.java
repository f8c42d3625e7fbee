package dev.federation.cli.command.workload;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.Milestone;
import dev.federation.api.rest.WorkloadView;
import dev.federation.cli.command.WaitOptions;
import dev.federation.cli.connection.RetryOption;
import dev.federation.cli.output.TerminalText;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "rollback",
        description = "Submit an earlier revision's content as a new revision.",
        footer = "%nWhen it waits, it exits as wait does.")
public final class RollbackCommand extends WorkloadCommand {
    @Option(names = "--to-revision", paramLabel = "N", description = "Default: the one before the latest.")
    @Nullable
    Integer revision;

    @Mixin
    WaitOptions waiting = new WaitOptions();

    @Mixin
    RetryOption retry = new RetryOption();

    @Override
    protected int run(FederationClient client, PrintWriter out, PrintWriter err) {
        WorkloadView workload = client.rollBack(namespace(), name(), revision == null ? previous(client) : revision);
        requireNonNullElse(workload.warnings(), List.<String>of()).forEach(warning -> TerminalText.warn(err, warning));
        out.println(TerminalText.summary(workload));
        return waiting.wanted()
                ? await(retry.waitingClient(client, err, waiting.limit()), Milestone.DONE, waiting.limit(), out, err)
                : 0;
    }

    /**
     * Names the previous revision by number, so that two simultaneous rollbacks do not undo each other. Null if there
     * is no previous revision, which the server then reports.
     */
    private @Nullable Integer previous(FederationClient client) {
        int latest = client.workload(namespace(), name()).revision();
        return latest > 1 ? Integer.valueOf(latest - 1) : null;
    }
}
