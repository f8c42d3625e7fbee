package dev.federation.server.support;

import dev.federation.api.facts.Fact;
import dev.federation.api.model.projection.FactSource;
import java.util.List;
import java.util.Random;

/** Small clusters and pods, drawn from few names so that they often replace, attract and repel each other. */
public final class RandomFacts {
    private static final List<String> POD_RULES = List.of(
            "priority: 0",
            "nodeSelector: {zone: z1}",
            "tolerations: [{operator: Exists}]",
            "hostNetwork: true",
            "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, "
                    + "labelSelector: {matchLabels: {app: a0}}}]",
            affinity("podAffinity", "zone"),
            affinity("podAntiAffinity", "zone"),
            affinity("podAntiAffinity", "kubernetes.io/hostname"));

    private final Random random;

    public RandomFacts(Random random) {
        this.random = random;
    }

    private static String affinity(String kind, String key) {
        return "affinity: {" + kind + ": {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " + key
                + ", labelSelector: {matchLabels: {app: a0}}}]}}";
    }

    public Fact fact() {
        return switch (random.nextInt(12)) {
            case 0 ->
                Stored.inCi(
                        FactSource.LIMIT_RANGES,
                        "defaults",
                        "spec: {limits: [{type: Container, defaultRequest: {memory: %dGi}}]}"
                                .formatted(random.nextInt(6)));
            case 1, 2, 3, 4, 5 -> node();
            default ->
                Stored.fact(FactSource.PODS, """
                    {metadata: {name: p%d, namespace: ci, labels: {app: a%d}, deletionTimestamp: %s},
                     spec: {nodeName: n%d, %s, containers: [%s]}}""".formatted(
                                random.nextInt(10),
                                random.nextInt(2),
                                random.nextInt(5) == 0 ? "soon" : "null",
                                random.nextInt(6),
                                rule(),
                                container()));
        };
    }

    public Fact node() {
        return Stored.fact(FactSource.NODES, """
                {metadata: {name: n%1$d, labels: {kubernetes.io/hostname: n%1$d, %2$s}},
                 spec: {unschedulable: %3$b, taints: [%4$s]},
                 status: {allocatable: {cpu: %5$d, memory: 8Gi, pods: 5}}}""".formatted(
                        random.nextInt(6),
                        random.nextInt(5) == 0 ? "" : "zone: z" + random.nextInt(3),
                        random.nextInt(8) == 0,
                        random.nextInt(6) == 0 ? "{key: k, effect: NoSchedule}" : "",
                        1 + random.nextInt(8)));
    }

    /** A Job's manifest. */
    public String job(String name) {
        return """
                {apiVersion: batch/v1, kind: Job, metadata: {name: %s}, spec: {parallelism: %d,
                 template: {metadata: {labels: {app: a%d}}, spec: {restartPolicy: Never, %s, containers: [%s]}}}}
                """.formatted(name, 1 + random.nextInt(3), random.nextInt(2), rule(), container());
    }

    private String rule() {
        return POD_RULES.get(random.nextInt(POD_RULES.size()));
    }

    private String container() {
        return "{name: c, image: i, resources: {requests: {cpu: %d}}, ports: [{containerPort: 80, hostPort: %d}]}"
                .formatted(random.nextInt(3), random.nextInt(4) == 0 ? 80 : 0);
    }
}
