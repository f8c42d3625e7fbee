package dev.federation.cli.output;

import dev.federation.api.rest.WorkloadView;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Formats values and messages for a person at a terminal. */
public final class TerminalText {
    private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]+");

    private TerminalText() {}

    /**
     * Replaces control characters. A message can come from a container, which must not be able to send escape sequences
     * or forge a line.
     */
    public static String printable(String text) {
        return CONTROLS.matcher(text).replaceAll(" ");
    }

    public static void warn(PrintWriter err, String warning) {
        err.println("warning: " + printable(warning));
    }

    public static String summary(WorkloadView workload) {
        String clusters = clustersOf(workload);
        String why = reasonAndMessage(workload);
        return printable(workload.namespace() + "/" + workload.name() + " revision " + workload.revision() + " is "
                + workload.phase()
                + (clusters.isEmpty() ? "" : " on " + clusters)
                + (why.isEmpty() ? "" : " (" + why + ")"));
    }

    public static String clustersOf(WorkloadView workload) {
        return workload.placements().stream()
                .map(placement -> placement.cluster() + (placement.leaving() == null ? "" : "(leaving)"))
                .collect(Collectors.joining(","));
    }

    public static String ready(WorkloadView workload) {
        return workload.placements().isEmpty() ? "" : workload.readyReplicas() + "/" + workload.replicas();
    }

    static String reasonAndMessage(WorkloadView workload) {
        return Stream.of(workload.reason(), workload.message())
                .filter(part -> part != null && !part.isEmpty())
                .collect(Collectors.joining(": "));
    }

    public static String time(@Nullable Instant time) {
        return time == null ? "" : time.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    public static String pairs(Map<String, String> values) {
        return joined(new TreeMap<>(values).entrySet());
    }

    public static String joined(Collection<?> items) {
        return items.stream().map(String::valueOf).collect(Collectors.joining(","));
    }
}
