package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.configMap;
import static dev.federation.lab.e2e.fleet.Manifests.cronJob;
import static dev.federation.lab.e2e.fleet.Manifests.deployment;
import static dev.federation.lab.e2e.fleet.Manifests.only;
import static dev.federation.lab.e2e.fleet.Manifests.placement;
import static dev.federation.lab.e2e.fleet.Manifests.preferring;
import static dev.federation.lab.e2e.fleet.Manifests.withPodField;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.batch.v1.CronJob;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What serves stays until its successor serves, through updates, cancellations and drains. */
class KeepingServicesUpIT extends OnTwoClusters {
    @Test
    void aRenamedConfigMapStaysUntilARevisionIsAvailable() {
        rollOut("web", only(east, webReading("settings-a")));
        List<String> serving = uids(readyPods(east, "web"));

        sendRevisionThatCannotStart(webReading("settings-b"), ConfigMap.class, "settings-b");

        assertThat(names(east, ConfigMap.class)).contains("settings-a");
        send("web", only(east, webReading("settings-c")));
        eventually().until(() -> names(east, ConfigMap.class).contains("settings-c"));
        hearOut(east);
        assertThat(names(east, ConfigMap.class)).contains("settings-a");
        assertThat(uids(readyPods(east, "web"))).isEqualTo(serving);

        east.kubelet().startPods(true);
        awaitDone("web");
        eventually()
                .untilAsserted(() -> assertThat(names(east, ConfigMap.class))
                        .filteredOn(name -> name.startsWith("settings"))
                        .containsExactly("settings-c"));
    }

    @Test
    void aRenamedDeploymentServesUntilItsSuccessorIsAvailable() {
        rollOut("web", only(east, deployment("blue", 2, "web:1")));
        List<String> serving = uids(readyPods(east, "blue"));

        sendRevisionThatCannotStart(deployment("green", 2, "web:2"), Deployment.class, "green");

        assertThat(uids(readyPods(east, "blue"))).isEqualTo(serving);
        east.kubelet().startPods(true);
        eventually()
                .untilAsserted(() -> assertThat(names(east, Deployment.class)).containsExactly("green"));
        assertThat(readyPods(east, "green")).hasSize(2);
        awaitBound(east, 2);
    }

    @Test
    void cancellingAnUpdateThatIsRollingOutReturnsToTheLastGoodRevision() {
        rollOut("web", only(east, deployment("web", 2, "web:1")));
        List<String> serving = uids(readyPods(east, "web"));
        east.kubelet().startPods(false);
        send("web", only(east, deployment("web", 2, "web:2")));
        CompletableFuture<Api.Reply> pipeline = api.send("GET", path("web") + "/wait", "");
        awaitBound(east, 3);
        api.get(path("web") + "/wait?timeout=1s").expect(408);

        api.post(path("web") + "/cancel", "").expect(202);

        pipeline.join().expect(424);
        assertThat(messageOf("web")).contains("revision 1");
        eventually().untilAsserted(() -> assertThat(messageOf("web")).contains("back at revision 1"));
        assertThat(awaitBound(east, 2)).extracting(OnTwoClusters::imageOf).containsOnly("web:1");
        assertThat(uids(readyPods(east, "web"))).isEqualTo(serving);
    }

    @ParameterizedTest
    @ValueSource(strings = {"rollback", "cancel"})
    void takingBackARenameThatCannotStartLeavesTheOldPodsUntouched(String action) {
        rollOut("web", only(east, deployment("blue", 2, "web:1")));
        List<String> serving = uids(readyPods(east, "blue"));
        sendRevisionThatCannotStart(deployment("green", 2, "web:2"), Deployment.class, "green");

        assertThat(api.post(path("web") + "/" + action, "").status()).isIn(200, 202);

        eventually().until(() -> !names(east, Deployment.class).contains("green"));
        assertThat(uids(readyPods(east, "blue"))).isEqualTo(serving);
        awaitBound(east, 2);
        eventually().until(() -> workload("web").path("readyReplicas").asInt() == 2);
    }

    @Test
    void aDrainSuspendsACronJobAndRemovesItOnceItsRunHasEnded() {
        rollOut("report", preferring(east, cronJob("report", "@every 2s")));
        List<Pod> run = eventually().until(() -> readyPods(east, "report"), pods -> !pods.isEmpty());

        drain(east, "report");

        eventually().until(() -> !readyPods(west, "report").isEmpty());
        eventually().until(() -> {
            CronJob old = find(east, CronJob.class, "report");
            return old == null || old.getSpec().getSuspend();
        });
        assertThat(names(east, CronJob.class)).containsExactly("report");
        assertThat(uids(readyPods(east, "report"))).isEqualTo(uids(run));
        assertThat(find(west, CronJob.class, "report").getSpec().getSuspend()).isFalse();

        finish(east, "report", 0);
        eventually()
                .untilAsserted(() -> assertThat(clustersOf(workload("report"))).containsExactly("west"));
        eventually().untilAsserted(() -> assertThat(names(east, CronJob.class)).isEmpty());
        awaitBound(east, 0);
        assertPodsEverCreated("report", "report");
    }

    @Test
    void replicasThatAnAutoscalerOutsideTheBundleHasSetSurviveANewImage() {
        autoscaleInEastFromTwoToFive();

        rollOut("web", preferring(east, deployment("web", 2, "web:2")));

        assertThat(find(east, Deployment.class, "web").getSpec().getReplicas()).isEqualTo(5);
        assertThat(readyPods(east, "web"))
                .extracting(OnTwoClusters::imageOf)
                .hasSize(5)
                .containsOnly("web:2");
    }

    @Test
    void replicasThatAnAutoscalerOutsideTheBundleHasSetSurviveADrain() {
        autoscaleInEastFromTwoToFive();

        drain(east, "web");

        eventually().until(() -> readyPods(east, "web").size() < 5);
        assertThat(readyPods(west, "web")).hasSize(5);
        eventually().untilAsserted(() -> assertThat(clustersOf(workload("web"))).containsExactly("west"));
        assertThat(find(west, Deployment.class, "web").getSpec().getReplicas()).isEqualTo(5);
    }

    /** No pod has metrics here, so the test writes to the scale subresource what the autoscaler would. */
    private void autoscaleInEastFromTwoToFive() {
        rollOut("web", preferring(east, deployment("web", 2, "web:1")));
        createByHand(east, """
                apiVersion: autoscaling/v2
                kind: HorizontalPodAutoscaler
                metadata: {name: web}
                spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 8}
                """);
        east.client()
                .raw(
                        "/apis/apps/v1/namespaces/%s/deployments/web/scale?fieldManager=kube-controller-manager"
                                .formatted(namespace),
                        "PUT",
                        """
                        {"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": {"name": "web"},
                         "spec": {"replicas": 5}}""");
        eventually().until(() -> workload("web").path("readyReplicas").asInt() == 5);
    }

    /** Returns once the rollout has halted, and the agent has made the revision's new object. */
    private void sendRevisionThatCannotStart(String manifest, Class<? extends HasMetadata> kind, String newName) {
        east.kubelet().startPods(false);
        send(
                "web",
                manifest + placement("clusterSelector: {matchLabels: {site: east}}, rollout: {progressDeadline: 2s}"));
        api.get(path("web") + "/wait").expect(424);
        eventually().until(() -> names(east, kind).contains(newName));
    }

    private static String webReading(String settings) {
        return withPodField(
                        deployment("web", 2, "web:1"),
                        "volumes: [{name: settings, configMap: {name: %s}}]".formatted(settings))
                + configMap(settings, "any");
    }
}
