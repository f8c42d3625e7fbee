package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.bundle;
import static dev.federation.lab.e2e.fleet.Manifests.cronJob;
import static dev.federation.lab.e2e.fleet.Manifests.deployment;
import static dev.federation.lab.e2e.fleet.Manifests.job;
import static dev.federation.lab.e2e.fleet.Manifests.only;
import static dev.federation.lab.e2e.fleet.Manifests.placement;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.CronJob;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A workload counts what should run, and its message says what is left over or waited for. */
class WorkloadStatusIT extends OnTwoClusters {
    @Test
    void aDeletionNamesThePodThatItWaitsFor() {
        rollOut("web", only(east, deployment("web", 1, "web:1")));
        String pod = names(east, Pod.class).get(0);
        east.kubelet().confirmDeletions(false);

        api.delete(path("web")).expect(202);

        eventually().untilAsserted(() -> assertThat(messageOf("web")).contains(pod));
        assertThat(phaseOf(workload("web"))).isEqualTo("Deleting");
        east.kubelet().confirmDeletions(true);
        awaitGone("web");
    }

    @Test
    void aJobStartedByHandFromACronJobsTemplateDoesNotHoldUpADeletion() {
        rollOut("report", only(east, cronJob("report", "@yearly")));
        Job byHand = new JobBuilder()
                .withNewMetadata()
                .withName("by-hand")
                .endMetadata()
                .withSpec(find(east, CronJob.class, "report")
                        .getSpec()
                        .getJobTemplate()
                        .getSpec())
                .build();
        east.client().resource(byHand).inNamespace(namespace).create();
        List<Pod> running = eventually().until(() -> readyPods(east, "report"), pods -> !pods.isEmpty());

        api.delete(path("report")).expect(202);

        eventually().untilAsserted(() -> api.get(path("report")).expect(404));
        assertThat(uids(readyPods(east, "report"))).isEqualTo(uids(running));
    }

    @Test
    void aFinishedJobBesideADeploymentIsNoReplica() {
        submit("web", only(east, bundle(deployment("web", 2, "web:1"), job("migrate", "1"))));

        finish(east, "migrate", 0);

        JsonNode done = awaitDone("web");
        assertThat(List.of(done, done.at("/placements/0"))).allSatisfy(counts -> {
            assertThat(counts.path("replicas").asInt()).isEqualTo(2);
            assertThat(counts.path("readyReplicas").asInt()).isEqualTo(2);
        });
    }

    @Test
    void aDuplicateWhoseClusterIsNoLongerSelectedIsNamedAndGoesWhenTheBundleIsSentAgain() {
        String manifest = deployment("web", 1, "web:1")
                + placement(
                        "replicas: Duplicated, clusterSelector: {matchExpressions: [{key: site, operator: Exists}]}");
        assertThat(clustersOf(rollOut("web", manifest))).containsExactlyInAnyOrder("east", "west");
        List<String> staying = uids(readyPods(east, "web"));

        configure(west, "{\"labels\": {}}");

        hearOut(east);
        assertThat(messageOf("web")).contains("west");
        assertThat(readyPods(west, "web")).hasSize(1);

        send("web", manifest);

        eventually().untilAsserted(() -> assertThat(clustersOf(workload("web"))).containsExactly("east"));
        awaitBound(west, 0);
        // The message names west until the garbage collector has deleted the pod there.
        eventually()
                .untilAsserted(() -> assertThat(awaitDone("web").path("message").asString(""))
                        .doesNotContain("west"));
        assertThat(uids(readyPods(east, "web"))).isEqualTo(staying);
    }
}
