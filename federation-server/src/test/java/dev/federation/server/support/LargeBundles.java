package dev.federation.server.support;

import dev.federation.server.core.scheduling.cluster.NodePool;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Parts of bundles that are costly to fit. In the fields of a pod's spec, APP stands for its label {@code app}. */
public final class LargeBundles {
    public static final String DIVIDED = Yaml.placement("replicas: Divided");
    public static final String HOSTNAME = "kubernetes.io/hostname";
    public static final String APART = "affinity: {" + term("podAntiAffinity", HOSTNAME) + "}";

    private LargeBundles() {}

    public static String term(String kind, String key) {
        return kind + ": {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " + key
                + ", labelSelector: {matchLabels: {app: APP}}}]}";
    }

    public static String spread(String key) {
        return "{topologyKey: " + key
                + ", maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: APP}}}";
    }

    /** Of nodes with 8 CPUs. */
    public static NodePool pool(int nodes) {
        return new NodePool(
                "pool",
                Map.of("pool", "more"),
                List.of(),
                TestFacts.resources("pods=110,cpu=8"),
                nodes,
                Duration.ofMinutes(4));
    }
}
