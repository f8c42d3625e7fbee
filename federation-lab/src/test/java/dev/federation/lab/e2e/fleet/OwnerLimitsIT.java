package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.bundle;
import static dev.federation.lab.e2e.fleet.Manifests.deployment;
import static dev.federation.lab.e2e.fleet.Manifests.job;
import static dev.federation.lab.e2e.fleet.Manifests.only;
import static dev.federation.lab.e2e.fleet.Manifests.placement;
import static dev.federation.lab.e2e.fleet.Manifests.preferring;
import static dev.federation.lab.e2e.fleet.Manifests.withPodField;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.KubeControlPlane;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What a submitter cannot have from clusters whose agents run with their chart's rights and default values. */
class OwnerLimitsIT extends EndToEnd {
    static final String NODES_ROOT = "volumes: [{name: root, hostPath: {path: /}}]";
    static final String EXTERNAL_IPS = """
            apiVersion: v1
            kind: Service
            metadata: {name: outside}
            spec: {ports: [{port: 443}], externalIPs: [192.0.2.7]}
            """;

    @BeforeEach
    void addNodes() {
        fleet.addNodes(east, 1, "8");
        fleet.addNodes(west, 1, "8");
    }

    @Test
    void aNodesRootIsNotMountedInANamespaceWithoutALabelUntilItsOwnerAllowsThat() {
        createByHand(east);
        createByHand(west);

        submit("root", preferring(east, withPodField(job("root", "1"), NODES_ROOT)));

        assertThat(awaitUnschedulable("root").path("message").asString())
                .contains("PodSecurity \"baseline\"", "hostPath volumes", "federation.pod-security");
        assertPodsEverCreated();

        enforce(west, "privileged");

        awaitBound(west, 1);
        assertThat(workload("root").at("/placements/0/attempt").asInt()).isEqualTo(1);
        assertThat(east.pods(namespace)).isEmpty();
    }

    @Test
    void anUpdateThatMountsANodesRootLeavesTheRunningRevisionAsItIs() {
        place("web", only(east, deployment("web", 1, "busybox")));
        awaitBound(east, 1);

        api.put(path("web"), only(east, withPodField(deployment("web", 1, "busybox"), NODES_ROOT)))
                .expect(200);

        eventually().untilAsserted(() -> assertThat(workload("web").toString()).contains("hostPath volumes"));
        assertThat(east.client()
                        .apps()
                        .deployments()
                        .inNamespace(namespace)
                        .withName("web")
                        .require()
                        .getMetadata()
                        .getGeneration())
                .isEqualTo(1);
    }

    @Test
    void systemPriorityClassesExternalIpsAndNamespaceLabelsEachNeedTheOwnersPermission() {
        submit("critical", withPodField(job("critical", "1"), "priorityClassName: system-node-critical"));
        submit("outside", bundle(job("outside", "1"), EXTERNAL_IPS));
        submit("meshed", bundle(namespaceWith("labels: {istio-injection: enabled}"), job("meshed", "1")));
        submit("lax", bundle(namespaceWith("labels: {pod-security.kubernetes.io/enforce: privileged}"), job("l", "1")));
        submit("steered", namespaceWith("annotations: {scheduler.alpha.kubernetes.io/node-selector: pool=gpu}"));

        assertWaitsFor("critical", "system-node-critical", "federation.allow.system-priority-classes");
        assertWaitsFor("outside", "Service outside", "federation.allow.external-ips");
        assertWaitsFor("meshed", "istio-injection", "federation.allow.namespace-labels");
        assertWaitsFor("lax", "enforce=privileged", "federation.pod-security");
        assertWaitsFor("steered", "node-selector", "federation.allow.namespace-annotations");
        for (KubeControlPlane plane : List.of(east, west)) {
            assertThat(plane.client().namespaces().withName(namespace).get()).isNull();
        }
    }

    @Test
    void anOverrideIsJudgedInTheClustersThatItSelects() {
        String manifest = job("build", "1") + placement("""
                prefer: [{matchLabels: {site: east}}],
                 overrides: [{clusterSelector: {matchLabels: {site: east}}, target: {kind: Job, name: build},
                  patch: [{op: add, path: /spec/template/spec/priorityClassName, value: system-cluster-critical}]}]""");

        awaitObjection(east, manifest, "OwnerLimits", "system-cluster-critical");
        placeAtOnceIn(west, "build", manifest);
    }

    @Test
    void openShiftsNamespacesAreDenied() {
        for (String denied : List.of("openshift", "openshift-config", "kube-public")) {
            JsonNode explanation = fleet.admin()
                    .post("/namespaces/" + denied + "/explain", job("build", "1"))
                    .expect(200);

            assertThat(explanation.at("/clusters/0/reasons/0/message").asString())
                    .isEqualTo("The agent does not allow namespace " + denied);
        }
    }

    private void assertWaitsFor(String workload, String... words) {
        assertThat(awaitUnschedulable(workload).path("message").asString()).contains(words);
    }

    private String namespaceWith(String metadata) {
        return "apiVersion: v1\nkind: Namespace\nmetadata: {name: %s, %s}\n".formatted(namespace, metadata);
    }

    private void enforce(KubeControlPlane plane, String level) {
        plane.client()
                .resource(namespaceWith("labels: {pod-security.kubernetes.io/enforce: " + level + "}"))
                .serverSideApply();
    }
}
