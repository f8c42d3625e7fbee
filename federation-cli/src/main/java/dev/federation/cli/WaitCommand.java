package dev.federation.cli;

import dev.federation.api.client.FederationClient;
import dev.federation.api.client.Milestone;
import dev.federation.api.client.WaitResult;
import dev.federation.api.text.Durations;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "wait",
        description = "Wait for a workload.",
        footer = "%nExits with 0 once it is there, else with the failed container's code, or 1.")
final class WaitCommand extends ServerCommand {
    @Parameters(paramLabel = "NAME", description = "The workload's name.")
    String name = "";

    @Option(names = "--for", paramLabel = "STATE", description = "placed, running or done (default).")
    Milestone milestone = Milestone.DONE;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "Give up after this long, as in 10m. Default: never.")
    Duration timeout = ChronoUnit.FOREVER.getDuration();

    WaitCommand(Connection connection) {
        super(connection);
    }

    @Override
    int run(FederationClient client, PrintWriter out, PrintWriter err) {
        WaitResult result = client.await(namespace, name, milestone, timeout);
        out.println(Lines.summary(result.workload()));
        return switch (result.outcome()) {
            case REACHED -> 0;
            case FAILED -> failureCode(result.workload().exitCode());
            case TIMED_OUT -> {
                err.println("error: not " + milestone + " after " + Durations.format(timeout));
                yield Fedctl.FAILURE;
            }
        };
    }

    /** A shell sees only the low byte, in which a code such as 256 would read as success. */
    private static int failureCode(@Nullable Integer containerCode) {
        return containerCode != null && containerCode > 0 && containerCode <= 255 ? containerCode : Fedctl.FAILURE;
    }
}
