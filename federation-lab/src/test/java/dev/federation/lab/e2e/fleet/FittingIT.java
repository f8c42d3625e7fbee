package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Manifests.deployment;
import static dev.federation.lab.e2e.fleet.Manifests.pod;
import static dev.federation.lab.e2e.fleet.Manifests.preferring;
import static dev.federation.lab.e2e.fleet.Manifests.withPodField;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.KubeControlPlane;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each bundle prefers the cluster in which its pods would stay Pending. */
class FittingIT extends EndToEnd {
    @Test
    void threeMutuallyAntiAffineReplicasAvoidATwoNodeCluster() {
        String web = withPodField(deployment("web", 3, "busybox"), """
                affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
                  {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}}
                """);

        assertThreeReplicasNeedThreeNodes(web, "InterPodAffinity");
    }

    @Test
    void threeReplicasWithOneHostPortAvoidATwoNodeCluster() {
        // The agent's own Pod Security level forbids host ports.
        for (KubeControlPlane plane : List.of(east, west)) {
            plane.client().resource("""
                    apiVersion: v1
                    kind: Namespace
                    metadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: privileged}}
                    """.formatted(namespace)).create();
        }
        String web = deployment("web", 3, "busybox")
                .replace("name: main,", "name: main, ports: [{containerPort: 80, hostPort: 8080}],");

        assertThreeReplicasNeedThreeNodes(web, "NodePorts");
    }

    @Test
    void barePodsSpillOverFromAFullPreferredClusterAndReturnWhenItHasRoom() {
        fleet.addNodes(east, 1, "2");
        fleet.addNodes(west, 1, "8");

        assertThat(Stream.of("a", "b", "c", "d").map(name -> place(name, preferring(east, pod(name, "1")))))
                .containsExactly("east", "east", "west", "west");
        awaitBound(west, 2);

        Pod first = awaitBound(east, 2).get(0);
        east.kubelet().finish(first, 0);
        awaitPhase(first.getMetadata().getName(), "Succeeded");
        placeAtOnceIn(east, "e", preferring(east, pod("e", "1")));
    }

    @Test
    void aPodGoesWhereItsClaimIsBoundAndToTheNodeThatReachesTheVolume() {
        fleet.addNodes(east, 2, "4");
        fleet.addNodes(west, 2, "4");
        west.client().resource(volumeOn("west-1")).create();
        createByHand(west, claim());
        String db = preferring(east, podWithClaim());

        awaitFeasibleNodes(west, db, "west-1");
        awaitObjection(east, db, "Claim data does not exist");

        placeAtOnceIn(west, "db", db);
        assertThat(awaitBound(west, 1).get(0).getSpec().getNodeName()).isEqualTo("west-1");
    }

    @Test
    void aBundlesOwnClaimWaitsUntilSomeClusterHasAVolumeForIt() {
        fleet.addNodes(east, 2, "4");
        fleet.addNodes(west, 2, "4");
        west.client().resource("""
                apiVersion: storage.k8s.io/v1
                kind: StorageClass
                metadata: {name: %s}
                provisioner: kubernetes.io/no-provisioner
                volumeBindingMode: WaitForFirstConsumer
                """.formatted(namespace)).create();
        String db = preferring(east, podWithClaim() + "---\n" + claim());
        awaitObjection(west, db, "No volume is available");
        submit("db", db);
        assertThat(awaitUnschedulable("db").path("message").asString()).contains("east", "StorageClass");

        west.client().resource(volumeOn("west-1")).create();

        assertThat(awaitBound(west, 1).get(0).getSpec().getNodeName()).isEqualTo("west-1");
        assertPodsEverCreated("db");
    }

    private void assertThreeReplicasNeedThreeNodes(String deployment, String filter) {
        fleet.addNodes(east, 2, "64");
        fleet.addNodes(west, 3, "2");
        awaitObjection(east, deployment, filter);

        placeAtOnceIn(west, "web", preferring(east, deployment));

        assertThat(awaitBound(west, 3))
                .extracting(pod -> pod.getSpec().getNodeName())
                .containsExactlyInAnyOrder("west-0", "west-1", "west-2");
        assertPodsEverCreated("web", "web", "web");
    }

    private static String podWithClaim() {
        return pod("db", "1") + "  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]\n";
    }

    /** Volumes and classes outlive a test, so each test has a class of its own. */
    private String claim() {
        return """
                apiVersion: v1
                kind: PersistentVolumeClaim
                metadata: {name: data}
                spec: {storageClassName: %s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
                """.formatted(namespace);
    }

    private String volumeOn(String node) {
        return """
                apiVersion: v1
                kind: PersistentVolume
                metadata: {name: %1$s}
                spec:
                  storageClassName: %1$s
                  accessModes: [ReadWriteOnce]
                  capacity: {storage: 1Gi}
                  local: {path: /data}
                  nodeAffinity: {required: {nodeSelectorTerms: [
                    {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%2$s]}]}]}}
                """.formatted(namespace, node);
    }
}
