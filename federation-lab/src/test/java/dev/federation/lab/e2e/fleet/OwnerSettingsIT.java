package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.bundle;
import static dev.federation.lab.e2e.fleet.Manifests.job;
import static dev.federation.lab.e2e.fleet.Manifests.withPodField;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.kube.SharedPlanes;
import dev.federation.lab.process.AgentProcess;
import dev.federation.lab.process.Directories;
import dev.federation.lab.process.ServerProcess;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A cluster whose default level is {@code restricted}, and whose owner has set each of the chart's permissions. */
@ExtendWith(SharedPlanes.class)
class OwnerSettingsIT {
    private static final String RESTRICTED_BY_DEFAULT = """
            apiVersion: apiserver.config.k8s.io/v1
            kind: AdmissionConfiguration
            plugins:
              - name: PodSecurity
                configuration:
                  apiVersion: pod-security.admission.config.k8s.io/v1
                  kind: PodSecurityConfiguration
                  defaults: {enforce: restricted}
            """;

    @Test
    void theClustersStricterDefaultHoldsInANewNamespaceAndWhatTheOwnerAllowsArrives(@TempDir Path directory)
            throws IOException {
        Path admission = Files.writeString(directory.resolve("admission.yaml"), RESTRICTED_BY_DEFAULT);
        Path logs = Directories.emptied(Path.of("target/logs/owner-settings"));
        try (KubeControlPlane plane = SharedPlanes.another("strict", "--admission-control-config-file=" + admission);
                ServerProcess server = new ServerProcess(Fleet.REPOSITORY, logs.resolve("server.log"))) {
            server.start();
            plane.addNode(Machine.named("n1").cpu("8"));
            Api admin = new Api(server.url(), server.adminToken());
            admin.put("/clusters/strict", "{}").expect(201);
            try (AgentProcess agent = ChartPod.ofNewAgent(
                            plane,
                            server.url(),
                            admin.issueToken("{\"role\": \"agent\", \"cluster\": \"strict\"}"),
                            "allow.systemPriorityClasses=true,allow.externalIPs=true",
                            "allow.namespaceLabels={team,istio.io/*},allow.namespaceAnnotations={linkerd.io/inject}")
                    .agent(logs.resolve("agent.log"))) {
                agent.start();
                agent.awaitJoined(() -> admin.get("/clusters/strict")
                        .expect(200)
                        .path("state")
                        .asString()
                        .equals("Ready"));

                aBaselinePodIsRefused(plane, admin);
                whatIsAllowedArrives(plane, admin);
            }
        }
    }

    private static void aBaselinePodIsRefused(KubeControlPlane plane, Api admin) {
        admin.put("/namespaces/plain/workloads/build", bundle("""
                        apiVersion: v1
                        kind: Namespace
                        metadata: {name: plain, labels: {pod-security.kubernetes.io/enforce: baseline}}
                        """, job("build", "1")))
                .expect(201);

        eventually()
                .untilAsserted(() -> assertThat(admin.get("/namespaces/plain/workloads/build/events")
                                .expect(200)
                                .toString())
                        .contains("violates PodSecurity", "restricted:latest"));
        assertThat(plane.pods("plain")).isEmpty();
        assertThat(plane.client()
                        .namespaces()
                        .withName("plain")
                        .require()
                        .getMetadata()
                        .getLabels())
                .doesNotContainKey("pod-security.kubernetes.io/enforce");
    }

    private static void whatIsAllowedArrives(KubeControlPlane plane, Api admin) {
        String confined = "securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}";
        String job = withPodField(job("build", "1").replace("name: main,", "name: main, " + confined + ","), """
                priorityClassName: system-cluster-critical
                securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
                """);
        admin.put("/namespaces/shop/workloads/build", bundle("""
                        apiVersion: v1
                        kind: Namespace
                        metadata:
                          name: shop
                          labels: {team: shop, istio.io/rev: stable}
                          annotations: {linkerd.io/inject: enabled}
                        """, OwnerLimitsIT.EXTERNAL_IPS, job))
                .expect(201);

        eventually()
                .untilAsserted(() -> assertThat(plane.pods("shop"))
                        .extracting(pod -> pod.getSpec().getPriorityClassName())
                        .containsExactly("system-cluster-critical"));
        ObjectMeta made = plane.client().namespaces().withName("shop").require().getMetadata();
        assertThat(made.getLabels()).containsEntry("team", "shop").containsEntry("istio.io/rev", "stable");
        assertThat(made.getAnnotations()).containsEntry("linkerd.io/inject", "enabled");
        assertThat(plane.client()
                        .services()
                        .inNamespace("shop")
                        .withName("outside")
                        .require()
                        .getSpec()
                        .getExternalIPs())
                .containsExactly("192.0.2.7");
    }
}
