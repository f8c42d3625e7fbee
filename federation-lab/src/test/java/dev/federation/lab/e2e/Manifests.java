package dev.federation.lab.e2e;

import dev.federation.lab.kube.ControlPlane;

/** Small manifests. Each labels its pods {@code app=NAME}. */
final class Manifests {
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

    static String pod(String name, String cpu) {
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

    static String only(ControlPlane plane, String manifest) {
        return manifest + """
                ---
                apiVersion: federation.dev/v1
                kind: Placement
                spec: {clusterSelector: {matchLabels: {site: %s}}}
                """.formatted(plane.name());
    }
}
