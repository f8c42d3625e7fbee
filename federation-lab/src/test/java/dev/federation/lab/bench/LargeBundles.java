package dev.federation.lab.bench;

import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import tools.jackson.databind.node.ObjectNode;

/** Bundles that are costly to fit, and that 4,995 nodes of 16 CPUs cannot take. */
final class LargeBundles {
    static final String NAMESPACE = "noisy";

    private static final int REPLICAS = 5000;

    private LargeBundles() {}

    /** No two of its replicas may share a node. */
    static String apart(String name, String spread) {
        return bundle(deployment(Documents.keepApart(pod(name, 100))), spread);
    }

    /** Of each kind in turn. */
    static List<String> mixed(int count) {
        List<Function<String, String>> kinds = List.of(
                name -> apart(name, "Divided"),
                name -> apart(name, "Together"),
                name -> apart(name, "Duplicated"),
                name -> bundle(job(pod(name, 1000), 100_000), "Together"),
                name -> bundle(job(pod(name, 9000), REPLICAS), "Together"),
                name -> bundle(deployment(withHostPort(pod(name, 100))), "Divided"),
                name -> bundle(deployment(spreadOverNodes(pod(name, 9000))), "Divided"),
                name -> bundle(deployment(keepInPool(Documents.keepApart(pod(name, 100)))), "Together"));
        return IntStream.range(0, count)
                .mapToObj(i -> kinds.get(i % kinds.size()).apply("large-" + i))
                .toList();
    }

    static ObjectNode job(ObjectNode pod, int parallelism) {
        ObjectNode job = around(pod, "batch/v1", "Job");
        job.withObject("/spec").put("parallelism", parallelism);
        return job;
    }

    private static ObjectNode pod(String name, long cpuMillis) {
        return Documents.pod(NAMESPACE, name, name, cpuMillis, 64);
    }

    private static ObjectNode withHostPort(ObjectNode pod) {
        pod.withArray("/spec/containers/0/ports")
                .addObject()
                .put("containerPort", 8080)
                .put("hostPort", 8080);
        return pod;
    }

    private static ObjectNode spreadOverNodes(ObjectNode pod) {
        selectItself(pod, "/spec/topologySpreadConstraints", Estate.HOSTNAME)
                .put("maxSkew", 1)
                .put("whenUnsatisfiable", "DoNotSchedule");
        return pod;
    }

    private static ObjectNode keepInPool(ObjectNode pod) {
        selectItself(pod, "/spec/affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution", "pool");
        return pod;
    }

    private static ObjectNode selectItself(ObjectNode pod, String list, String key) {
        ObjectNode rule = pod.withArray(list).addObject().put("topologyKey", key);
        rule.withObject("/labelSelector/matchLabels").set("app", pod.at("/metadata/labels/app"));
        return rule;
    }

    private static ObjectNode deployment(ObjectNode pod) {
        pod.withObject("/spec").put("restartPolicy", "Always");
        ObjectNode deployment = around(pod, "apps/v1", "Deployment");
        deployment.withObject("/spec").put("replicas", REPLICAS);
        deployment.withObject("/spec/selector/matchLabels").set("app", pod.at("/metadata/labels/app"));
        return deployment;
    }

    private static ObjectNode around(ObjectNode pod, String apiVersion, String kind) {
        ObjectNode object =
                Documents.object(apiVersion, kind, pod.at("/metadata/name").asString());
        object.withObject("/metadata").set("namespace", pod.at("/metadata/namespace"));
        object.withObject("/spec/template/metadata").set("labels", pod.at("/metadata/labels"));
        object.withObject("/spec/template").set("spec", pod.path("spec"));
        return object;
    }

    private static String bundle(ObjectNode runnable, String spread) {
        return """
                {"apiVersion": "v1", "kind": "List", "items": [%s,
                  {"apiVersion": "federation.dev/v1", "kind": "Placement", "spec": {"replicas": "%s"}}]}
                """.formatted(runnable, spread);
    }
}
