package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.deployment;
import static dev.federation.lab.e2e.fleet.Manifests.job;
import static dev.federation.lab.e2e.fleet.Manifests.only;
import static dev.federation.lab.e2e.fleet.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.KubeControlPlane;
import dev.federation.lab.kube.Machine;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ChoosingIT extends EndToEnd {
    @Test
    void sixPodsAlternateBetweenTwoClusters() {
        fleet.addNodes(east, 1, "8");
        fleet.addNodes(west, 1, "8");

        List<String> chosen = IntStream.range(0, 6)
                .mapToObj(i -> place("p" + i, pod("p" + i, "1")))
                .toList();

        assertThat(String.join(" ", chosen)).isIn("east west east west east west", "west east west east west east");
        awaitBound(east, 3);
        awaitBound(west, 3);
    }

    @Test
    void aSelectorIsObeyedFromTheBundleOrFromTheQuery() {
        fleet.addNodes(east, 1, "8");
        fleet.addNodes(west, 1, "8");

        submit("a", only(west, pod("a", "1")));
        submit("b", only(west, pod("b", "1")));
        api.put(path("c") + "?clusterSelector=site=west", pod("c", "1")).expect(201);
        api.put(path("d") + "?clusterSelector=site=north", pod("d", "1")).expect(201);

        awaitBound(west, 3);
        awaitUnschedulable("d");
        assertThat(east.pods(namespace)).isEmpty();
    }

    @Test
    void aLargePodPassesOverManySmallNodesForOneThatFits() {
        fleet.addNodes(east, 10, "2");
        fleet.addNodes(west, 1, "8");
        place("gives-east-the-turn", only(west, pod("small", "1")));

        assertThat(place("large", pod("large", "6"))).isEqualTo("west");

        awaitBound(west, 2);
        assertThat(east.pods(namespace)).isEmpty();
    }

    @Test
    void ofSimultaneousPodsOnlyThoseThatFitLeaveTheServer() {
        fleet.addNodes(east, 5, "8");
        fleet.addNodes(west, 5, "8");

        submitAtOnce(26, "p", name -> pod(name, "4"));

        awaitUnschedulable(6);
        awaitBound(east, 10);
        awaitBound(west, 10);
        eventually().untilAsserted(() -> assertThat(podsEverCreated).hasSize(20));
    }

    @Test
    void placementsTakeRoomBeforeTheirPodsAreBound() {
        for (KubeControlPlane plane : List.of(east, west)) {
            fleet.addNodes(plane, 1, "2");
            plane.stopScheduler();
        }

        submitAtOnce(20, "web", name -> deployment(name, 1, "busybox"));

        awaitUnschedulable(16);
        List.of(east, west).forEach(KubeControlPlane::startScheduler);
        awaitBound(east, 2);
        awaitBound(west, 2);
        awaitUnschedulable(16);
    }

    @Test
    void aWaitingPodIsBoundOnceANodeJoins() {
        fleet.addNodes(east, 1, "2");
        fleet.addNodes(west, 1, "2");
        submit("large", pod("large", "6"));
        assertThat(awaitUnschedulable("large").path("message").asString()).contains("east", "west", "Insufficient cpu");

        east.addNode(Machine.named("new").cpu("8"));

        assertThat(awaitBound(east, 1).get(0).getSpec().getNodeName()).isEqualTo("new");
    }

    @Test
    void aWaitingPodIsBoundOnceAnotherFinishes() {
        fleet.addNodes(east, 1, "4");
        place("first", pod("first", "3"));
        submit("second", pod("second", "3"));
        awaitUnschedulable("second");

        east.kubelet().finish(awaitBound(east, 1).get(0), 0);

        awaitBound(east, 2);
    }

    @Test
    void aJobThatFitsTheTotalButNoNodeShutsOutNoSmallOnes() {
        fleet.addNodes(
                east,
                Machine.named("gpu-1").resource("nvidia.com/gpu", "2"),
                Machine.named("gpu-2").resource("nvidia.com/gpu", "2"));
        submit("large", gpuJob("large", 3));
        assertThat(awaitUnschedulable("large").path("message").asString()).contains("nvidia.com/gpu");

        submitAtOnce(4, "small", name -> gpuJob(name, 1));

        awaitBound(east, 4);
        awaitUnschedulable("large");
        assertPodsEverCreated("small0", "small1", "small2", "small3");
    }

    @Test
    void aSidecarAddsToItsPodWhereAnInitContainerDoesNot() {
        fleet.addNodes(east, 1, "3");
        String first = "  initContainers: [{name: first, image: busybox, resources: {requests: {cpu: 2}}%s}]\n";

        submit("sidecar", pod("sidecar", "2") + first.formatted(", restartPolicy: Always"));
        awaitUnschedulable("sidecar");
        submit("init", pod("init", "2") + first.formatted(""));
        awaitBound(east, 1);

        west.addNode(Machine.named("roomy").cpu("4"));
        assertThat(awaitBound(west, 1).get(0).getMetadata().getName()).isEqualTo("sidecar");
    }

    @Test
    void aTaintedNodeTakesOnlyPodsThatTolerateIt() {
        fleet.addNodes(east, Machine.named("reserved").taint("team", "search", "NoSchedule"));

        submit("plain", pod("plain", "1"));
        submit("tolerant", pod("tolerant", "1") + "  tolerations: [{key: team, value: search}]\n");

        awaitUnschedulable("plain");
        awaitBound(east, 1);
        assertPodsEverCreated("tolerant");
    }

    private static String gpuJob(String name, int gpus) {
        return job(name, "1").replace("resources: {", "resources: {limits: {nvidia.com/gpu: " + gpus + "}, ");
    }
}
