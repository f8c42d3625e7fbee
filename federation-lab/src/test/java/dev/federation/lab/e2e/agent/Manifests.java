package dev.federation.lab.e2e.agent;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.json.Json;
import dev.federation.api.wire.Delegation;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.node.ObjectNode;

/** Documents for delegations. They skip the server's validation, so that only the cluster validates them. */
final class Manifests {
    /** Asks for more than any node has. */
    static final String TOO_BIG = "1000";

    private Manifests() {}

    static String pod(String name, String cpu) {
        return "{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {restartPolicy: Never, %s}}"
                .formatted(name, containers(cpu));
    }

    static String job(String name, int pods, String cpu) {
        return """
                {apiVersion: batch/v1, kind: Job, metadata: {name: %s}, spec: {parallelism: %d, completions: %d,
                 backoffLimit: 0, ttlSecondsAfterFinished: 0, template: {spec: {restartPolicy: Never, %s}}}}
                """.formatted(name, pods, pods, containers(cpu));
    }

    /** The fields, each followed by a comma, are added to the spec. */
    static String controller(String kind, String name, String fields, String cpu) {
        return """
                {apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {%s selector: {matchLabels: {app: %s}},
                 template: {metadata: {labels: {app: %s}}, spec: {%s}}}}
                """.formatted(kind, name, fields, name, name, containers(cpu));
    }

    static String configMap(String name, String data) {
        return "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {%s}}".formatted(name, data);
    }

    static Delegation.Item item(String yaml) {
        ObjectNode document = Json.MAPPER.valueToTree(new Yaml().load(yaml));
        ObjectRef ref = new ObjectRef(
                document.path("apiVersion").asString(),
                document.path("kind").asString(),
                document.at("/metadata/name").asString());
        String digest = UUID.nameUUIDFromBytes(document.toString().getBytes(StandardCharsets.UTF_8))
                .toString();
        return new Delegation.Item(ref, digest, document, List.of(), List.of(), Delegation.Tenure.NEW);
    }

    private static String containers(String cpu) {
        return "containers: [{name: main, image: busybox, resources: {requests: {cpu: '%s'}}}]".formatted(cpu);
    }
}
