package dev.federation.cli;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Selectors;
import dev.federation.api.rest.ClusterView;
import dev.federation.api.rest.PlacementView;
import dev.federation.api.rest.WorkloadView;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What fedctl prints for people to read. */
final class Lines {
    private static final int COLUMN_GAP = 3;
    private static final Pattern CONTROLS = Pattern.compile("\\p{Cc}+");

    private Lines() {}

    /** Messages can come from containers, which must not be able to steer the terminal. */
    static String printable(String text) {
        return CONTROLS.matcher(text).replaceAll(" ");
    }

    static String summary(WorkloadView workload) {
        String clusters = clustersOf(workload);
        String why = why(workload);
        return printable(workload.namespace() + "/" + workload.name() + " revision " + workload.revision() + " is "
                + workload.phase()
                + (clusters.isEmpty() ? "" : " on " + clusters)
                + (why.isEmpty() ? "" : " (" + why + ")"));
    }

    static List<String> workloads(List<WorkloadView> workloads) {
        return table(
                List.of("NAME", "PHASE", "CLUSTER", "READY", "REVISION", "MESSAGE"),
                workloads.stream().map(Lines::row));
    }

    static List<String> clusters(List<ClusterView> clusters) {
        return table(
                List.of("NAME", "STATE", "NODES", "WORKLOADS", "LABELS", "MESSAGE"),
                clusters.stream().map(Lines::row));
    }

    private static List<String> row(WorkloadView workload) {
        int ready = workload.placements().stream()
                .mapToInt(PlacementView::readyReplicas)
                .sum();
        int replicas =
                workload.placements().stream().mapToInt(PlacementView::replicas).sum();
        return List.of(
                workload.name(),
                workload.phase().toString(),
                workload.placements().isEmpty() ? "-" : clustersOf(workload),
                workload.placements().isEmpty() ? "-" : ready + "/" + replicas,
                Integer.toString(workload.revision()),
                why(workload));
    }

    private static List<String> row(ClusterView cluster) {
        return List.of(
                cluster.name(),
                cluster.state() + (cluster.cordoned() ? ",Cordoned" : ""),
                Integer.toString(cluster.nodes()),
                Integer.toString(cluster.workloads()),
                cluster.labels().isEmpty() ? "-" : Selectors.format(LabelSelector.of(cluster.labels())),
                requireNonNullElse(cluster.message(), ""));
    }

    private static String clustersOf(WorkloadView workload) {
        return workload.placements().stream().map(PlacementView::cluster).collect(Collectors.joining(","));
    }

    private static String why(WorkloadView workload) {
        return Stream.of(workload.reason(), workload.message())
                .filter(part -> part != null && !part.isEmpty())
                .collect(Collectors.joining(": "));
    }

    private static List<String> table(List<String> header, Stream<List<String>> body) {
        List<List<String>> rows = Stream.concat(Stream.of(header), body).toList();
        String layout = IntStream.range(0, header.size() - 1)
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .mapToObj(width -> "%-" + (width + COLUMN_GAP) + "s")
                .collect(Collectors.joining("", "", "%s"));
        return rows.stream()
                .map(row -> printable(layout.formatted(row.toArray())).stripTrailing())
                .toList();
    }
}
