package dev.federation.lab.e2e.fleet;

import dev.federation.lab.kube.KubeControlPlane;

/** Small manifests. Each labels its pods {@code app=NAME}. */
public final class Manifests {
    /** A kind that no client has a model of. */
    static final String WIDGET_DEFINITION = """
            apiVersion: apiextensions.k8s.io/v1
            kind: CustomResourceDefinition
            metadata: {name: widgets.lab.federation.dev}
            spec:
              group: lab.federation.dev
              scope: Namespaced
              names: {kind: Widget, plural: widgets}
              versions:
                - name: v1
                  served: true
                  storage: true
                  schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
            """;

    private Manifests() {}

    public static String pod(String name, String cpu) {
        return """
                apiVersion: v1
                kind: Pod
                metadata: {name: %1$s, labels: {app: %1$s}}
                spec:
                  restartPolicy: Never
                  containers: [{name: main, image: busybox, resources: {requests: {cpu: "%2$s"}}}]
                """.formatted(name, cpu);
    }

    static String job(String name, String cpu) {
        return """
                apiVersion: batch/v1
                kind: Job
                metadata: {name: %1$s}
                spec:
                  backoffLimit: 0
                  template:
                    metadata: {labels: {app: %1$s}}
                    spec:
                      restartPolicy: Never
                      containers: [{name: main, image: busybox, resources: {requests: {cpu: "%2$s"}}}]
                """.formatted(name, cpu);
    }

    static String deployment(String name, int replicas, String image) {
        return """
                apiVersion: apps/v1
                kind: Deployment
                metadata: {name: %1$s}
                spec:
                  replicas: %2$d
                  selector: {matchLabels: {app: %1$s}}
                  template:
                    metadata: {labels: {app: %1$s}}
                    spec:
                      containers: [{name: main, image: "%3$s", resources: {requests: {cpu: "1"}}}]
                """.formatted(name, replicas, image);
    }

    /** One replica, whose PVC is {@code data-NAME-0}. */
    static String statefulSet(String name, String whenDeleted) {
        return """
                apiVersion: apps/v1
                kind: StatefulSet
                metadata: {name: %1$s}
                spec:
                  selector: {matchLabels: {app: %1$s}}
                  persistentVolumeClaimRetentionPolicy: {whenDeleted: %2$s}
                  volumeClaimTemplates:
                    - metadata: {name: data}
                      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
                  template:
                    metadata: {labels: {app: %1$s}}
                    spec:
                      containers: [{name: main, image: postgres, resources: {requests: {cpu: "1"}}}]
                """.formatted(name, whenDeleted);
    }

    /** It starts no run while another lasts. */
    static String cronJob(String name, String schedule) {
        return """
                apiVersion: batch/v1
                kind: CronJob
                metadata: {name: %1$s}
                spec:
                  schedule: "%2$s"
                  concurrencyPolicy: Forbid
                  jobTemplate:
                    spec:
                      template:
                        metadata: {labels: {app: %1$s}}
                        spec:
                          restartPolicy: Never
                          containers: [{name: main, image: busybox}]
                """.formatted(name, schedule);
    }

    /** Gives a Job or Deployment from here the PVC {@code data}, and declares that too. */
    static String withClaim(String controller) {
        return withPodField(controller, "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]") + """
                ---
                apiVersion: v1
                kind: PersistentVolumeClaim
                metadata: {name: data}
                spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
                """;
    }

    static String secret(String name, String password) {
        return """
                apiVersion: v1
                kind: Secret
                metadata: {name: %s}
                stringData: {password: %s}
                """.formatted(name, password);
    }

    static String bundle(String... documents) {
        return String.join("---\n", documents);
    }

    static String configMap(String name, String mode) {
        return "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {mode: %s}}\n".formatted(name, mode);
    }

    /** Adds a field to the pod spec of a Job or Deployment from here. */
    static String withPodField(String controller, String field) {
        return controller + field.indent(6);
    }

    public static String only(KubeControlPlane plane, String manifest) {
        return manifest + placement("clusterSelector: {matchLabels: {site: %s}}".formatted(plane.name()));
    }

    static String preferring(KubeControlPlane plane, String manifest) {
        return manifest + placement("prefer: [{matchLabels: {site: %s}}]".formatted(plane.name()));
    }

    static String placement(String fields) {
        return "---\n{apiVersion: federation.dev/v1, kind: Placement, spec: {%s}}\n".formatted(fields);
    }
}
