package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.deployment;
import static dev.federation.lab.e2e.fleet.Manifests.job;
import static dev.federation.lab.e2e.fleet.Manifests.only;
import static dev.federation.lab.e2e.fleet.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.PodResource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class FollowingIT extends EndToEnd {
    @BeforeEach
    void addNodes() {
        fleet.addNodes(east, 1, "8");
        fleet.addNodes(west, 1, "8");
    }

    @Test
    void waitingForAJobEndsWhenItSucceeds() {
        submit("build", only(east, job("build", "1")));
        Pod pod = awaitBound(east, 1).get(0);
        east.kubelet().run(pod);
        api.get(path("build") + "/wait?for=running").expect(200);
        api.get(path("build") + "/wait?timeout=1s").expect(408);
        CompletableFuture<Api.Reply> waiting = api.send("GET", path("build") + "/wait", "");

        east.kubelet().finish(pod, 0);

        assertThat(phaseOf(waiting.join().expect(200))).isEqualTo("Succeeded");
        assertThat(api.get(path("build") + "/events").expect(200).path("items"))
                .anyMatch(event -> event.path("cluster").asString("").equals("east"));
    }

    @Test
    void aFailedJobGivesItsExitCodeAnd424() {
        submit("build", only(east, job("build", "1")));
        Pod pod = awaitBound(east, 1).get(0);

        east.kubelet().finish(pod, 3);

        api.get(path("build") + "/wait").expect(424);
        JsonNode failed = workload("build");
        assertThat(phaseOf(failed)).isEqualTo("Failed");
        assertThat(failed.path("exitCode").asInt()).isEqualTo(3);
        assertThat(failed.path("reason").asString()).isEqualTo("BackoffLimitExceeded");
        assertThat(failed.at("/placements/0/pods/0/name").asString())
                .isEqualTo(pod.getMetadata().getName());
        assertThat(failed.at("/placements/0/pods/0/node").asString()).isEqualTo("east-0");
        // These nodes have no kubelet, and the API server's word on that is the log.
        assertThat(api.text(path("build") + "/logs?follow=true"))
                .startsWith("[federation] the log cannot be read: no preferred addresses found")
                .hasLineCount(1);
    }

    @Test
    void deletingADeploymentRemovesItsPods() {
        submit("web", only(east, deployment("web", 3, "busybox")));
        awaitBound(east, 3);

        api.delete(path("web")).expect(202);

        awaitGone("web");
        assertThat(east.pods(namespace)).isEmpty();
        assertThat(east.client()
                        .apps()
                        .deployments()
                        .inNamespace(namespace)
                        .list()
                        .getItems())
                .isEmpty();
    }

    @Test
    void aDeletedJobIsNotGoneUntilItsPodsAre() {
        submit("build", only(east, job("build", "1")));
        east.kubelet().run(awaitBound(east, 1).get(0));
        east.kubelet().confirmDeletions(false);

        api.delete(path("build")).expect(202);

        eventually().until(() -> east.pods(namespace).get(0).isMarkedForDeletion());
        hearOut(east);
        assertThat(phaseOf(workload("build"))).isEqualTo("Deleting");

        east.kubelet().confirmDeletions(true);
        awaitGone("build");
        assertThat(east.pods(namespace)).isEmpty();
    }

    @Test
    void aNewRevisionOfADeploymentStaysInItsCluster() {
        List.of(east, west).forEach(plane -> plane.kubelet().startPods(true));
        String home = place("web", deployment("web", 2, "busybox:1.36"));
        api.get(path("web") + "/wait").expect(200);

        assertThat(api.put(path("web"), deployment("web", 2, "busybox:1.37"))
                        .expect(200)
                        .path("revision")
                        .asInt())
                .isEqualTo(2);

        JsonNode rolledOut = api.get(path("web") + "/wait").expect(200);
        assertThat(rolledOut.path("placements")).hasSize(1);
        assertThat(clusterOf(rolledOut)).isEqualTo(home);
        assertThat(rolledOut.at("/placements/0/revision").asInt()).isEqualTo(2);
        assertThat(awaitBound(home.equals("east") ? east : west, 2))
                .allMatch(pod -> pod.getSpec().getContainers().get(0).getImage().equals("busybox:1.37"));
        assertThat((home.equals("east") ? west : east).pods(namespace)).isEmpty();
    }

    @Test
    void aCronJobShowsItsLastRunAndStaysAvailable() {
        submit("nightly", only(east, CronJobs.yearly("nightly")));
        api.get(path("nightly") + "/wait").expect(200);

        Pod first = CronJobs.fire(east, namespace, "nightly", "run-1");
        east.kubelet().finish(first, 3);
        JsonNode failed = eventually().until(() -> workload("nightly"), workload -> workload.hasNonNull("reason"));
        assertThat(failed.path("reason").asString()).isEqualTo("LastRunFailed");
        assertThat(failed.path("message").asString()).contains("Job run-1", "exited with 3");
        assertThat(failed.path("done").asBoolean()).isTrue();

        Pod second = CronJobs.fire(east, namespace, "nightly", "run-2");
        east.kubelet().finish(second, 0);
        JsonNode good = eventually().until(() -> workload("nightly"), workload -> !workload.hasNonNull("reason"));
        assertThat(good.at("/placements/0/pods"))
                .extracting(pod -> pod.path("name").asString())
                .containsExactly(second.getMetadata().getName());
    }

    @Test
    void aStatefulSetThatIsRolledBackNamesThePodThatTheBadRevisionLeftStuck() {
        String good = only(east, deployment("db", 1, "db:good").replace("Deployment", "StatefulSet"));
        submit("db", good);
        east.kubelet().run(awaitBound(east, 1).get(0));
        api.get(path("db") + "/wait").expect(200);
        api.put(path("db"), good.replace("db:good", "db:bad")).expect(200);
        PodResource pod = east.client().pods().inNamespace(namespace).withName("db-0");
        awaitImage("db:bad");
        pod.subresource("status").patch(PatchContext.of(PatchType.JSON_MERGE), """
                {"status": {"containerStatuses": [{"name": "main", "image": "db:bad",
                 "state": {"waiting": {"reason": "ImagePullBackOff", "message": "no such image"}}}]}}""");
        eventually().until(() -> workload("db").path("reason").asString(""), "ImagePullBackOff"::equals);

        api.post(path("db") + "/rollback", "").expect(200);

        eventually().until(() -> workload("db").path("reason").asString(""), "PodsOutdated"::equals);
        assertThat(workload("db").path("message").asString())
                .contains("kubectl delete pod db-0 -n " + namespace)
                .doesNotContain("no such image");
        pod.delete();
        east.kubelet().run(awaitImage("db:good"));
        api.get(path("db") + "/wait").expect(200);
    }

    @Test
    void aPodThatVanishesFailsAndIsNotCreatedAgain() {
        submit("task", only(east, pod("task", "1")));
        Pod pod = awaitBound(east, 1).get(0);
        east.kubelet().run(pod);
        awaitPhase("task", "Running");

        east.client().resource(pod).delete();

        assertThat(awaitPhase("task", "Failed").path("reason").asString()).isEqualTo("Vanished");
        assertPodsEverCreated("task");
    }

    private Pod awaitImage(String image) {
        return eventually()
                .until(
                        () -> east.pods(namespace).stream()
                                .filter(pod -> pod.getSpec().getNodeName() != null)
                                .filter(pod -> pod.getSpec()
                                        .getContainers()
                                        .get(0)
                                        .getImage()
                                        .equals(image))
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }
}
