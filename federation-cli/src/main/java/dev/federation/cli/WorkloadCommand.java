package dev.federation.cli;

import picocli.CommandLine.Parameters;

/** A command about one workload. */
abstract class WorkloadCommand extends ServerCommand {
    @Parameters(index = "0", paramLabel = "NAME", description = "The workload's name.")
    String word = "";

    /** kubectl's {@code workload/NAME} works too. */
    final String name() {
        return word.replaceFirst("^workloads?/", "");
    }
}
