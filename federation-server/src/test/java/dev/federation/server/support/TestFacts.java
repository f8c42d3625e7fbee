package dev.federation.server.support;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.MemberFact;
import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodShape;
import dev.federation.api.facts.Resources;
import dev.federation.api.text.Quantities;
import dev.federation.server.core.scheduling.model.ClusterModel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Builds snapshots for tests. */
public final class TestFacts {
    public static final MemberFact MEMBER = new MemberFact(
            "v1.34.3",
            List.of("*"),
            List.of("kube-*"),
            Set.of(
                    "Pod",
                    "Job.batch",
                    "CronJob.batch",
                    "Deployment.apps",
                    "StatefulSet.apps",
                    "DaemonSet.apps",
                    "HorizontalPodAutoscaler.autoscaling",
                    "ConfigMap",
                    "Service",
                    "PersistentVolumeClaim"),
            Set.of(
                    "v1 Pod",
                    "batch/v1 Job",
                    "batch/v1 CronJob",
                    "apps/v1 Deployment",
                    "apps/v1 StatefulSet",
                    "apps/v1 DaemonSet",
                    "autoscaling/v2 HorizontalPodAutoscaler",
                    "v1 ConfigMap",
                    "v1 Service",
                    "v1 PersistentVolumeClaim"));

    private TestFacts() {}

    /** From pairs such as {@code cpu=2,memory=1Gi}. */
    public static Resources resources(String pairs) {
        Map<String, Long> amounts = new HashMap<>();
        for (String pair : pairs.split(",")) {
            String[] parts = pair.split("=");
            amounts.put(parts[0], Quantities.parse(parts[0], parts[1]));
        }
        return new Resources(amounts);
    }

    public static NodeFact node(String name, int cpus) {
        return new NodeFact(
                name,
                Map.of("kubernetes.io/hostname", name),
                List.of(),
                false,
                resources("pods=110,memory=64Gi,cpu=" + cpus));
    }

    /** Nodes n0, n1 and so on, with these numbers of CPUs. */
    public static List<Fact> nodes(int... cpus) {
        return IntStream.range(0, cpus.length)
                .<Fact>mapToObj(i -> node("n" + i, cpus[i]))
                .toList();
    }

    public static PodFact foreignPod(String name, String node, int cpus) {
        return new PodFact(
                "other/" + name,
                node,
                new PodShape("other", Map.of(), resources("pods=1,cpu=" + cpus), List.of(), List.of(), List.of()),
                0,
                null,
                false);
    }

    public static ClusterModel model(List<? extends Fact> facts) {
        ClusterModel model = new ClusterModel();
        facts.forEach(model::put);
        return model;
    }

    /** A member that takes Jobs and this kind of the core group. */
    public static MemberFact memberWith(String kind) {
        return new MemberFact(
                "v1.34.3",
                List.of("*"),
                List.of("kube-*"),
                Set.of("Job.batch", kind),
                Set.of("batch/v1 Job", "v1 " + kind));
    }

    public static NodeFact gpuNode(String name, int gpus) {
        return new NodeFact(
                name, Map.of("pool", "gpu"), List.of(), false, resources("pods=110,cpu=64,nvidia.com/gpu=" + gpus));
    }
}
