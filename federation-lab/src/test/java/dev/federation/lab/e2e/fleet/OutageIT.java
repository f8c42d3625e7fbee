package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.deployment;
import static dev.federation.lab.e2e.fleet.Manifests.job;
import static dev.federation.lab.e2e.fleet.Manifests.only;
import static dev.federation.lab.e2e.fleet.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.Machine;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class OutageIT extends EndToEnd {
    @BeforeEach
    void addNodes() {
        fleet.addNodes(east, 1, "8");
        fleet.addNodes(west, 1, "8");
    }

    @Test
    void aKilledServerLosesNothingAndCreatesNothingTwice() {
        submit("build", only(east, lingeringJob("build")));
        Pod build = awaitBound(east, 1).get(0);
        submit("large", pod("large", "12"));
        assertThat(place("before", pod("before", "1"))).isEqualTo("west");
        // These are acknowledged, and the kill finds them at any stage after that. The turn is then west's.
        submitAtOnce(4, "burst", name -> only(east, pod(name, "1")));
        api.get(path("burst0") + "/wait?for=placed").expect(200);

        fleet.server().kill();
        east.kubelet().finish(build, 3);
        fleet.server().start();

        List.of(east, west).forEach(fleet::awaitReady);
        assertThat(awaitPhase("build", "Failed").path("exitCode").asInt()).isEqualTo(3);
        awaitBound(east, 5);
        assertThat(place("after", pod("after", "1")))
                .as("the cluster whose turn it was")
                .isEqualTo("west");
        awaitUnschedulable("large");
        east.addNode(Machine.named("new").cpu("16"));
        awaitBound(east, 6);
        awaitBound(west, 2);
        assertPodsEverCreated("build", "large", "before", "burst0", "burst1", "burst2", "burst3", "after");
    }

    /** The agent comes back, and the same pods run on. */
    @Test
    void aServiceOnADeadClusterIsUnknownUntilItsAgentIsBack() {
        east.kubelet().startPods(true);
        submit("web", only(east, deployment("web", 2, "busybox")));
        assertThat(api.get(path("web") + "/wait")
                        .expect(200)
                        .at("/placements/0/readyReplicas")
                        .asInt())
                .isEqualTo(2);

        fleet.killAgent(east);

        JsonNode placement = awaitPhase("web", "Unknown").at("/placements/0");
        assertThat(placement.path("readyReplicas").asInt()).isZero();
        assertThat(Instant.parse(placement.path("lastSeen").asString())).isBeforeOrEqualTo(Instant.now());
        assertThat(List.of(place("a", pod("a", "1")), place("b", pod("b", "1"))))
                .containsOnly("west");

        fleet.startAgent(east);

        assertThat(awaitPhase("web", "Running")
                        .at("/placements/0/readyReplicas")
                        .asInt())
                .isEqualTo(2);
        assertPodsEverCreated("web", "web", "a", "b");
    }

    /** No write fails and no socket closes, so each side has only the silence to go by. */
    @Test
    void aSilentPeerBehindABufferingProxyDelaysNoOtherAndBothEndsGiveItUp() throws IOException {
        try (Balancer proxy = new Balancer(List.of(fleet.server().url().getPort()));
                SimulatedClusters clusters = new SimulatedClusters(fleet)) {
            clusters.join("far", proxy.url());
            proxy.swallow();

            String far = pod("far", "1")
                    + Manifests.placement("clusterSelector: {matchLabels: {env: far}}, startWithin: 5m");
            assertThat(place("far", far)).isEqualTo("sim-far");
            submit("near", only(east, pod("near", "1")));
            awaitBound(east, 1);
            assertThat(phaseOf(workload("far"))).isIn("Placed", "Unknown");

            awaitPhase("far", "Running");
            assertThat(workload("far").at("/placements/0/attempt").asInt()).isOne();
            eventually().until(proxy::bothEndsHaveHungUp);

            JsonNode remains =
                    fleet.admin().delete("/clusters/sim-far?force=true").expect(200);
            assertThat(remains.path("items"))
                    .extracting(item -> item.path("name").asString())
                    .containsExactly("far");
        }
    }

    @Test
    void aRestartedAgentCatchesUpWithWhatHappenedMeanwhile() {
        submit("ends", only(east, lingeringJob("ends")));
        Pod ends = awaitBound(east, 1).get(0);
        submit("deleted", only(east, pod("deleted", "1")));
        awaitBound(east, 2);

        fleet.killAgent(east);
        east.kubelet().finish(ends, 0);
        api.delete(path("deleted")).expect(202);
        submit("new", only(east, pod("new", "1")));
        fleet.startAgent(east);

        awaitPhase("ends", "Succeeded");
        awaitGone("deleted");
        awaitBound(east, 2);
        assertPodsEverCreated("ends", "deleted", "new");
    }

    @Test
    void finishedWorkDoesNotRunAgainAfterItsObjectsAreRemoved() {
        submit("task", only(east, pod("task", "1")));
        submit("build", only(east, job("build", "1")));
        awaitBound(east, 2)
                .forEach(pod ->
                        east.kubelet().finish(pod, pod.getMetadata().getName().equals("task") ? 0 : 1));
        awaitPhase("task", "Succeeded");
        awaitPhase("build", "Failed");

        east.client().batch().v1().jobs().inNamespace(namespace).delete();
        east.client().pods().inNamespace(namespace).delete();
        eventually().until(() -> east.pods(namespace).isEmpty());
        fleet.killAgent(east);
        fleet.startAgent(east);
        api.put(path("task"), only(east, pod("task", "1"))).expect(200);

        // By the time that later work is bound, the agent has been through all of its orders.
        submit("later", only(east, job("later", "1")));
        awaitBound(east, 1);
        assertPodsEverCreated("task", "build", "later");
        assertThat(phaseOf(workload("task"))).isEqualTo("Succeeded");
        assertThat(phaseOf(workload("build"))).isEqualTo("Failed");
    }

    /** Its pod stays once it has finished, so that the clean-up does not change the counts. */
    private static String lingeringJob(String name) {
        return job(name, "1").replaceFirst("(?m)^spec:\n", "spec:\n  ttlSecondsAfterFinished: 3600\n");
    }
}
