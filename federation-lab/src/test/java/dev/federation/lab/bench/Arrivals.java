package dev.federation.lab.bench;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Pods to place. Hardly two ask for the same, and half have a rule about nodes. */
final class Arrivals {

    private final Random random = new Random(1);
    private final List<String> namespaces;
    private int count;

    Arrivals(List<String> namespaces) {
        this.namespaces = namespaces;
    }

    List<ObjectNode> next(int pods, Supplier<ObjectNode> kind) {
        return Stream.generate(kind).limit(pods).toList();
    }

    /** Without rules about nodes, with CPU in the range, and up to 4 MiB for each thousandth of a core. */
    ObjectNode plain(int leastCpuMillis, int mostCpuMillis) {
        int cpuMillis = leastCpuMillis + random.nextInt(mostCpuMillis - leastCpuMillis);
        ObjectNode pod = Documents.pod(
                namespaces.get(random.nextInt(namespaces.size())),
                "job-" + ++count,
                "batch-" + random.nextInt(50),
                cpuMillis,
                16 + random.nextInt(4 * cpuMillis));
        pod.withObject("/metadata/labels").put("arrival", "true");
        if (random.nextInt(4) == 0) {
            Documents.addContainer(pod, "initContainers", "proxy", 20, 32).put("restartPolicy", "Always");
        }
        return pod;
    }

    ObjectNode any() {
        return ruled(plain(50, 2000));
    }

    ObjectNode keptApart() {
        return Documents.keepApart(any());
    }

    ObjectNode ruled(ObjectNode pod) {
        String zone = "zone-" + random.nextInt(3);
        switch (random.nextInt(10)) {
            case 0 -> pod.withObject("/spec/nodeSelector").put(Estate.ZONE, zone);
            case 1 -> pod.withObject("/spec/nodeSelector").put("kubernetes.io/arch", "arm64");
            case 2 -> Documents.tolerating(pod, "spot");
            case 3 -> Documents.requiring(pod, Estate.POOL, "In", "general", "compute");
            case 4 -> Documents.requiring(pod, "example.com/rack", "NotIn", "rack-" + random.nextInt(125));
            default -> {}
        }
        return pod;
    }

    /** Too much CPU, too many GPUs, or a label that no node has and no pod has asked for before. */
    ObjectNode impossible() {
        return switch (random.nextInt(3)) {
            case 0 -> ruled(plain(65_000, 70_000));
            case 1 -> Documents.withGpus(any(), 9 + random.nextInt(8));
            default -> Documents.requiring(any(), Estate.POOL, "In", "pool-" + count);
        };
    }
}
