package dev.federation.lab.e2e.differential;

import java.util.List;
import java.util.stream.IntStream;

/** The names that clusters and pods are generated from. They are few, so that rules and objects often meet. */
final class Vocabulary {
    static final String HOST = "kubernetes.io/hostname";
    static final String ZONE = "topology.kubernetes.io/zone";
    static final String REGION = "topology.kubernetes.io/region";
    static final String OLD_ZONE = "failure-domain.beta.kubernetes.io/zone";
    static final String GPU = "example.com/gpu";
    static final String HUGE_PAGES = "hugepages-2Mi";
    static final String REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
    static final String PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";

    static final List<String> NODES = numbered("node", 14);
    static final List<String> NAMESPACES = List.of("red", "green", "blue");
    static final List<String> CLAIMS = numbered("claim", 4);
    static final List<String> RUNTIME_CLASSES = numbered("runtime", 3);
    static final List<String> PRIORITY_CLASSES = List.of("low", "high");
    static final List<String> EFFECTS = List.of("NoSchedule", "PreferNoSchedule", "NoExecute");
    static final List<String> TAINTS = List.of(
            "dedicated",
            "example.com/spot",
            "node.kubernetes.io/not-ready",
            "node.kubernetes.io/unreachable",
            "node.kubernetes.io/unschedulable");

    static final List<Label> NODE_LABELS = List.of(
            new Label(ZONE, List.of("a", "b", "c")),
            new Label(REGION, List.of("north", "south")),
            new Label("rack", List.of("r1", "r2", "r3", "")),
            new Label("cores", List.of("4", "8", "016", "many")));
    static final List<Label> POD_LABELS = List.of(
            new Label("app", List.of("web", "db", "cache", "queue")),
            new Label("tier", List.of("front", "back", "")),
            new Label("rev", List.of("1", "2")));
    static final List<Label> NAMESPACE_LABELS = List.of(new Label("team", List.of("x", "y")));

    record Label(String key, List<String> values) {}

    private Vocabulary() {}

    static List<String> numbered(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(i -> prefix + "-" + i).toList();
    }
}
