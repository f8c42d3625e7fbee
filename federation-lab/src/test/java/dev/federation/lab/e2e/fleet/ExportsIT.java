package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.deployment;
import static dev.federation.lab.e2e.fleet.Manifests.job;
import static dev.federation.lab.e2e.fleet.Manifests.only;
import static dev.federation.lab.e2e.fleet.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.KubeControlPlane;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.ServiceSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** What {@code kubectl get -o yaml} prints in the east runs in the west. */
class ExportsIT extends EndToEnd {
    private static final String BY_HAND = """
            apiVersion: v1
            kind: Pod
            metadata: {name: solo, labels: {app: solo}}
            spec:
              priorityClassName: exported
              initContainers: [{name: first, image: busybox}]
              containers: [{name: main, image: busybox}]
              topologySpreadConstraints:
                - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {},
                   matchLabelKeys: [app]}
              affinity:
                podAntiAffinity:
                  requiredDuringSchedulingIgnoredDuringExecution:
                    - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [app]}
            ---
            apiVersion: v1
            kind: Service
            metadata: {name: doors}
            spec: {type: NodePort, ports: [{name: asked, port: 80, nodePort: 30086}, {name: given, port: 81}]}
            ---
            {apiVersion: v1, kind: Service, metadata: {name: headless}, spec: {clusterIP: None}}
            ---
            {apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {key: made-up}}
            ---
            apiVersion: v1
            kind: PersistentVolumeClaim
            metadata: {name: data}
            spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
            ---
            """;

    @TempDir
    Path home;

    @BeforeEach
    void addNodes() {
        fleet.addNodes(east, 1, "8");
        fleet.addNodes(west, 1, "8");
    }

    @AfterEach
    void deleteVolumes() {
        for (KubeControlPlane plane : List.of(east, west)) {
            plane.client().persistentVolumes().withName(plane.name() + "-disk").delete();
        }
    }

    @Test
    void aWholeNamespaceMovesWithoutWhatItsClusterGaveIt() throws IOException {
        Tools tools = new Tools(east, home);
        prepare(east, 10);
        prepare(west, 20);
        String objects = BY_HAND + job("once", "1") + "---\n" + deployment("web", 1, "app");
        tools.kubectl("apply", "-n", namespace, "-f", tools.file("objects.yaml", objects));
        awaitBound(east, 3);
        awaitClaimBoundIn(east);
        ServiceSpec doors = service(east, "doors");
        createByHand(west, """
                apiVersion: v1
                kind: Service
                metadata: {name: squatter}
                spec: {type: NodePort, ports: [{port: 1, nodePort: %d}]}
                """.formatted(doors.getPorts().get(1).getNodePort()));
        String export = tools.kubectl("get", "all,cm,secret,sa,pvc", "-n", namespace, "-o", "yaml");
        assertThat(export).contains("kube-api-access-", "controller-uid", "nodeName: east-0", "last-applied");

        String inTheWest = Manifests.placement("followClaims: false, clusterSelector: {matchLabels: {site: west}}");
        JsonNode reply = api.put(path("moved"), export + inTheWest).expect(201);

        assertThat(reply.path("warnings").toString())
                .contains("spec.nodeName", "spec.selector", "spec.clusterIP", "spec.volumeName", "skipped")
                .doesNotContain("made-up");
        assertThat(awaitBound(west, 3))
                .extracting(pod -> pod.getMetadata().getLabels().get("app"))
                .containsExactlyInAnyOrder("solo", "once", "web");
        PodSpec solo = west.client()
                .pods()
                .inNamespace(namespace)
                .withName("solo")
                .require()
                .getSpec();
        assertThat(solo.getPriority()).isEqualTo(20);
        assertThat(solo.getInitContainers().get(0).getVolumeMounts())
                .singleElement()
                .satisfies(mount -> assertThat(export).doesNotContain(mount.getName()));
        assertThat(service(west, "doors").getPorts().get(0).getNodePort()).isEqualTo(30086);
        assertThat(service(west, "headless").getClusterIP()).isEqualTo("None");
        awaitClaimBoundIn(west);
        Secret keys =
                west.client().secrets().inNamespace(namespace).withName("keys").require();
        assertThat(keys.getData()).containsEntry("key", "bWFkZS11cA==");
        assertThat(keys.getMetadata().getAnnotations())
                .containsOnlyKeys("federation.dev/digest", "federation.dev/fields");
    }

    @Test
    void whatAnAgentCreatedCanBeExportedAndALaterExportIsTheSameRevision() {
        String service = """
                ---
                {apiVersion: v1, kind: Service, metadata: {name: door},
                 spec: {type: NodePort, ports: [{port: 80, nodePort: 31234}]}}
                """;
        Supplier<String> export = () -> only(
                west, new Tools(east, home).kubectl("get", "all", "-n", namespace, "-o=yaml", "--show-managed-fields"));
        submit("first", only(east, job("once", "1") + "---\n" + pod("solo", "1") + service));
        List<Pod> pods = awaitBound(east, 2);

        submit("second", export.get());

        awaitBound(west, 2);
        assertThat(service(west, "door").getPorts().get(0).getNodePort()).isEqualTo(31234);
        pods.forEach(east.kubelet()::run);
        assertThat(api.put(path("second"), export.get())
                        .expect(200)
                        .path("revision")
                        .asInt())
                .isEqualTo(1);
    }

    /** A PriorityClass of the same name in both, and a volume of another name in each. */
    private void prepare(KubeControlPlane plane, int priority) {
        createByHand(plane);
        plane.client().resource("""
                apiVersion: scheduling.k8s.io/v1
                kind: PriorityClass
                metadata: {name: exported}
                value: %d
                """.formatted(priority)).serverSideApply();
        plane.client().resource("""
                apiVersion: v1
                kind: PersistentVolume
                metadata: {name: %s-disk}
                spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /data}}
                """.formatted(plane.name())).create();
        eventually()
                .until(() -> plane.client()
                        .persistentVolumes()
                        .withName(plane.name() + "-disk")
                        .require()
                        .getStatus()
                        .getPhase()
                        .equals("Available"));
    }

    private void awaitClaimBoundIn(KubeControlPlane plane) {
        eventually()
                .untilAsserted(() -> assertThat(plane.client()
                                .persistentVolumeClaims()
                                .inNamespace(namespace)
                                .withName("data")
                                .require())
                        .returns("Bound", claim -> claim.getStatus().getPhase())
                        .returns(
                                plane.name() + "-disk", claim -> claim.getSpec().getVolumeName()));
    }

    private ServiceSpec service(KubeControlPlane plane, String name) {
        return plane.client()
                .services()
                .inNamespace(namespace)
                .withName(name)
                .require()
                .getSpec();
    }
}
