package dev.federation.server.support;

import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.BundleReader;
import dev.federation.api.manifest.PlacementOverrides;
import java.nio.charset.StandardCharsets;

/** Small manifests for tests. */
public final class Yaml {
    private static final String CLAIM_SPEC = "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}";

    private Yaml() {}

    public static String pod(String name, int cpus) {
        return "{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: %s}\n".formatted(name, podSpec("Never", cpus));
    }

    public static String job(String name, int pods, int cpus) {
        return """
                {apiVersion: batch/v1, kind: Job, metadata: {name: %s},
                 spec: {parallelism: %d, template: {spec: %s}}}
                """.formatted(name, pods, podSpec("Never", cpus));
    }

    public static String cronJob(String name, int cpus) {
        return """
                {apiVersion: batch/v1, kind: CronJob, metadata: {name: %s},
                 spec: {schedule: '@daily', jobTemplate: {spec: {template: {spec: %s}}}}}
                """.formatted(name, podSpec("Never", cpus));
    }

    public static String deployment(String name, int replicas, int cpus) {
        return """
                {apiVersion: apps/v1, kind: Deployment, metadata: {name: %1$s, labels: {app: %1$s}},
                 spec: {replicas: %2$d, selector: {matchLabels: {app: %1$s}},
                  template: {metadata: {labels: {app: %1$s}}, spec: %3$s}}}
                """.formatted(name, replicas, podSpec("Always", cpus));
    }

    /** With one replica, and if asked the claim template {@code data}. */
    public static String statefulSet(String name, boolean claims) {
        String templates = "volumeClaimTemplates: [{metadata: {name: data}, spec: " + CLAIM_SPEC + "}], ";
        return deployment(name, 1, 1)
                .replace("kind: Deployment", "kind: StatefulSet")
                .replace("selector:", (claims ? templates : "") + "selector:");
    }

    public static String claim(String name) {
        return "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s}, spec: %s}\n"
                .formatted(name, CLAIM_SPEC);
    }

    /** Annotates the manifest's object. */
    public static String annotated(String manifest, String key, String value) {
        return manifest.replaceFirst("metadata: \\{", "metadata: {annotations: {%s: '%s'}, ".formatted(key, value));
    }

    public static String configMap(String name, String value) {
        return "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {key: '%s'}}\n".formatted(name, value);
    }

    /** The spec's fields, as in {@code priority: 3}. */
    public static String placement(String spec) {
        return "{apiVersion: federation.dev/v1, kind: Placement, spec: {%s}}\n".formatted(spec);
    }

    /** Adds fields to the spec of a manifest's pods. */
    public static String withSpec(String manifest, String fields) {
        return manifest.replace("{restartPolicy:", "{" + fields + ", restartPolicy:");
    }

    /** Has each pod ask for this many GPUs too, as a limit. */
    public static String withGpus(String manifest, int gpus) {
        return manifest.replace("resources: {", "resources: {limits: {nvidia.com/gpu: " + gpus + "}, ");
    }

    public static String withImage(String manifest, String image) {
        return manifest.replace("image: app", "image: " + image);
    }

    public static String bundle(String... documents) {
        return String.join("---\n", documents);
    }

    public static Bundle read(String namespace, String manifest) {
        return BundleReader.read(manifest.getBytes(StandardCharsets.UTF_8), namespace, PlacementOverrides.NONE);
    }

    private static String podSpec(String restartPolicy, int cpus) {
        return "{restartPolicy: %s, containers: [{name: main, image: app, resources: {requests: {cpu: %d}}}]}"
                .formatted(restartPolicy, cpus);
    }
}
