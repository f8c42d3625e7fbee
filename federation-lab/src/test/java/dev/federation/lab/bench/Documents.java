package dev.federation.lab.bench;

import dev.federation.api.json.Json;
import java.util.stream.Stream;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Writes objects as users do. */
final class Documents {

    private Documents() {}

    static ObjectNode object(String apiVersion, String kind, String name) {
        ObjectNode object =
                Json.MAPPER.createObjectNode().put("apiVersion", apiVersion).put("kind", kind);
        object.putObject("metadata").put("name", name);
        return object;
    }

    static ObjectNode pod(String namespace, String name, String application, long cpuMillis, long mebibytes) {
        ObjectNode pod = object("v1", "Pod", name);
        pod.withObject("/metadata").put("namespace", namespace);
        pod.withObject("/metadata/labels").put("app", application).put("team", namespace);
        pod.putObject("spec").put("restartPolicy", "Never");
        ObjectNode main = addContainer(pod, "containers", "main", cpuMillis, mebibytes);
        main.putArray("args").add("--input").add("/data/" + name);
        main.putArray("env").addObject().put("name", "LOG_LEVEL").put("value", "info");
        return pod;
    }

    static ObjectNode addContainer(ObjectNode pod, String list, String name, long cpuMillis, long mebibytes) {
        ObjectNode container = pod.withArray("/spec/" + list)
                .addObject()
                .put("name", name)
                .put("image", "registry.example.com/" + name + ":1.4.2");
        container.withObject("/resources/requests").put("cpu", cpuMillis + "m").put("memory", mebibytes + "Mi");
        return container;
    }

    static ObjectNode withGpus(ObjectNode pod, int gpus) {
        pod.withObject("/spec/containers/0/resources/limits").put(Estate.GPU, Integer.toString(gpus));
        return tolerating(pod, "gpu");
    }

    static ObjectNode tolerating(ObjectNode pod, String pool) {
        pod.withArray("/spec/tolerations").addObject().put("key", Estate.POOL).put("value", pool);
        return pod;
    }

    /** Adds a condition to its required node affinity. */
    static ObjectNode requiring(ObjectNode pod, String label, String operator, String... values) {
        ArrayNode terms = pod.withArray(
                "/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms");
        ObjectNode term = terms.isEmpty() ? terms.addObject() : (ObjectNode) terms.get(0);
        ObjectNode condition = term.withArray("/matchExpressions")
                .addObject()
                .put("key", label)
                .put("operator", operator);
        Stream.of(values).forEach(condition.putArray("values")::add);
        return pod;
    }

    /** No two pods of its application may share a node. */
    static ObjectNode keepApart(ObjectNode pod) {
        pod.withArray("/spec/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution")
                .addObject()
                .put("topologyKey", Estate.HOSTNAME)
                .withObject("/labelSelector/matchLabels")
                .set("app", pod.at("/metadata/labels/app"));
        return pod;
    }
}
