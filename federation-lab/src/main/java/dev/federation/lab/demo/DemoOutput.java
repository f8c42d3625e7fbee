package dev.federation.lab.demo;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.rest.ClusterView;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.PlacementView;
import dev.federation.api.rest.WorkloadView;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Lays out what the server has said. */
final class DemoOutput {
    private static final String INDENT = "  ";

    private DemoOutput() {}

    static String clusters(List<ClusterView> clusters) {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("CLUSTER", "LABELS", "NODES", "CPUS", "GPUS")));
        for (ClusterView cluster : clusters) {
            rows.add(List.of(
                    cluster.name(),
                    "env=" + cluster.labels().get("env"),
                    Integer.toString(cluster.nodes()),
                    cluster.allocatable().getOrDefault("cpu", "0"),
                    cluster.allocatable().getOrDefault("nvidia.com/gpu", "0")));
        }
        return table(rows);
    }

    static String gate(WorkloadView workload) {
        return workload.name() + " is " + workload.phase() + ", and has no pod yet. The server says why:\n\n" + INDENT
                + workload.message();
    }

    static String examples(Map<Example, WorkloadView> results) {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("MANIFEST", "CLUSTER", "PHASE", "")));
        StringBuilder waiting = new StringBuilder();
        results.forEach((example, workload) -> {
            String cluster = workload.placements().stream()
                    .map(PlacementView::cluster)
                    .findFirst()
                    .orElse("-");
            rows.add(List.of(example.file(), cluster, workload.phase().toString(), detail(workload)));
            if (workload.phase() == Phase.PENDING) {
                waiting.append("\n\n" + workload.name() + " waits on the server, which says why:\n\n" + INDENT
                        + workload.message());
            }
        });
        return table(rows) + waiting;
    }

    static String invitation(URI url, String token, String namespace) {
        Example hello = Example.HELLO_JOB;
        return """
                The server stays up. This link opens its console, signed in as an admin:

                  %1$s/console/#token=%2$s

                In another terminal, from the repository's root, try:

                  export FEDERATION_URL=%s FEDERATION_TOKEN=%s
                  api() { curl -sS --fail-with-body -w '\\n' -H "Authorization: Bearer $FEDERATION_TOKEN" "$@"; }
                  W=$FEDERATION_URL/api/v1/namespaces/%s/workloads/%s
                  api "$FEDERATION_URL/api/v1/clusters"
                  api -X PUT --data-binary @%s "$W?rerun=true"
                  api "$W/wait"
                  api -X DELETE "$W"

                Ctrl-C stops everything.""".formatted(url, token, namespace, hello.workload(), hello.file());
    }

    private static String detail(WorkloadView workload) {
        String message = requireNonNullElse(workload.message(), "");
        int ready = workload.placements().stream()
                .mapToInt(PlacementView::readyReplicas)
                .sum();
        return switch (workload.phase()) {
            case PENDING, SUCCEEDED -> "";
            case PLACED -> message.isEmpty() ? "but no container has started yet" : message;
            case RUNNING -> workload.done() ? "with " + ready + " replicas ready" : message;
            case FAILED -> workload.exitCode() == null ? message : "with exit code " + workload.exitCode();
            default -> message;
        };
    }

    private static String table(List<List<String>> rows) {
        StringBuilder format = new StringBuilder();
        for (int column = 0; column < rows.get(0).size(); column++) {
            int width = 1;
            for (List<String> row : rows) {
                width = Math.max(width, row.get(column).length());
            }
            format.append(INDENT + "%-" + width + "s");
        }
        return rows.stream()
                .map(row -> format.toString().formatted(row.toArray()).stripTrailing())
                .collect(Collectors.joining("\n"));
    }
}
