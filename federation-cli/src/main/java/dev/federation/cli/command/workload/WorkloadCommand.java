package dev.federation.cli.command.workload;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.Milestone;
import dev.federation.api.client.WaitResult;
import dev.federation.api.text.Durations;
import dev.federation.cli.command.ExitCodes;
import dev.federation.cli.command.ServerCommand;
import dev.federation.cli.output.TerminalText;
import java.io.PrintWriter;
import java.time.Duration;
import picocli.CommandLine.Parameters;

/** A command about one workload. */
abstract class WorkloadCommand extends ServerCommand {
    @Parameters(index = "0", paramLabel = "NAME", description = "The workload's name.")
    String nameArgument = "";

    /** kubectl's {@code workload/NAME} works too. */
    final String name() {
        return nameArgument.replaceFirst("^workloads?/", "");
    }

    /** Waits for the workload, shows where it stands, and gives the exit code. */
    final int await(FederationClient client, Milestone milestone, Duration timeout, PrintWriter out, PrintWriter err) {
        WaitResult result = client.await(namespace(), name(), milestone, timeout);
        out.println(TerminalText.summary(result.workload()));
        return switch (result.outcome()) {
            case REACHED -> 0;
            case FAILED -> ExitCodes.ofFailed(result.workload());
            case TIMED_OUT -> {
                err.println("error: not " + milestone + " after " + Durations.format(timeout));
                yield ExitCodes.FAILURE;
            }
        };
    }
}
