package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.configMap;
import static dev.federation.lab.e2e.fleet.Manifests.deployment;
import static dev.federation.lab.e2e.fleet.Manifests.job;
import static dev.federation.lab.e2e.fleet.Manifests.only;
import static dev.federation.lab.e2e.fleet.Manifests.placement;
import static dev.federation.lab.e2e.fleet.Manifests.pod;
import static dev.federation.lab.e2e.fleet.Manifests.preferring;
import static dev.federation.lab.e2e.fleet.Manifests.withPodField;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.KubeControlPlane;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class RetryingElsewhereIT extends EndToEnd {
    @BeforeEach
    void addNodes() {
        fleet.addNodes(east, 1, "8");
        fleet.addNodes(west, 1, "8");
    }

    @ParameterizedTest(name = "{0}, with {1} tried first")
    @CsvSource(delimiter = '|', textBlock = """
            ServiceAccount | east | 2 | serviceAccountName: builder
            ServiceAccount | west | 1 | serviceAccountName: builder
            Secret         | east | 2 | volumes: [{name: keys, secret: {secretName: builder}}]
            Secret         | west | 1 | volumes: [{name: keys, secret: {secretName: builder}}]
            """)
    void aJobEndsUpInTheOnlyMemberThatHasWhatItNeeds(String kind, String first, int attempts, String need) {
        createByHand(west, "apiVersion: v1\nkind: %s\nmetadata: {name: builder}".formatted(kind));
        String build = withPodField(job("build", "1"), need) + configMap("settings", "fast");

        submit("build", preferring(first.equals("east") ? east : west, build));

        west.kubelet().finish(awaitBound(west, 1).get(0), 0);
        JsonNode done = api.get(path("build") + "/wait").expect(200);
        assertThat(clusterOf(done)).isEqualTo("west");
        assertThat(done.at("/placements/0/attempt").asInt()).isEqualTo(attempts);
        assertThat(events("build"))
                .filteredOn(event -> event.matches("Refused.*builder.*"))
                .hasSize(attempts - 1);
        assertPodsEverCreated("build");
        assertNothingIsLeftIn(east);
    }

    @Test
    void aJobWhoseSecretIsNowhereWaitsAndSaysWhatEachClusterLacks() {
        submit("build", withPodField(job("build", "1"), "volumes: [{name: keys, secret: {secretName: builder}}]"));

        assertThat(awaitUnschedulable("build").path("message").asString())
                .contains("east", "west", "Secret", "builder");
        assertThat(podsEverCreated).isEmpty();
    }

    @Test
    void aSecretThatAnOperatorMayMakeFromACustomResourceIsNotRequiredBeforehand() {
        String build = withPodField(job("build", "1"), "volumes: [{name: keys, secret: {secretName: builder}}]")
                + "---\n{apiVersion: lab.federation.dev/v1, kind: Widget, metadata: {name: builder}}\n";

        submit("build", only(east, build));

        awaitBound(east, 1);
    }

    @Test
    void aPodThatStaysUnboundIsGoneBeforeItIsCreatedInTheNextCluster() {
        createByHand(east);
        createByHand(west);
        east.stopScheduler();
        submit(
                "task",
                pod("task", "1").replace("metadata: {", "metadata: {finalizers: [lab.federation.dev/hold], ")
                        + placement("startWithin: 5s, prefer: [{matchLabels: {site: east}}]"));

        eventually().until(() -> east.pods(namespace).stream().anyMatch(Pod::isMarkedForDeletion));
        hearOut(east);
        assertThat(workload("task").path("reason").asString()).isEqualTo("Withdrawing");
        assertThat(west.pods(namespace)).isEmpty();

        release(east, "task");

        awaitBound(west, 1);
        release(west, "task");
        assertThat(east.pods(namespace)).isEmpty();
        assertThat(events("task")).anyMatch(event -> event.contains("Not started within 5s"));
        assertPodsEverCreated("task", "task");
    }

    @Test
    void aJobWhosePodStaysUnboundRunsInTheNextCluster() {
        createByHand(east);
        createByHand(west);
        east.stopScheduler();

        submit("build", job("build", "1") + placement("startWithin: 5s, prefer: [{matchLabels: {site: east}}]"));

        Pod pod = awaitBound(west, 1).get(0);
        assertNothingIsLeftIn(east);
        west.kubelet().finish(pod, 0);
        assertThat(clusterOf(api.get(path("build") + "/wait").expect(200))).isEqualTo("west");
    }

    @Test
    void aRescheduledDeploymentLeavesItsClusterBeforeItStartsInAnother() {
        List.of(east, west).forEach(plane -> plane.kubelet().startPods(true));
        submit("web", preferring(east, deployment("web", 2, "busybox") + configMap("settings", "fast")));
        assertThat(clusterOf(api.get(path("web") + "/wait").expect(200))).isEqualTo("east");
        east.kubelet().confirmDeletions(false);

        api.post(path("web") + "/reschedule", "").expect(202);

        eventually().until(() -> east.pods(namespace).stream().allMatch(Pod::isMarkedForDeletion));
        hearOut(east);
        assertThat(west.pods(namespace)).isEmpty();
        api.delete(path("later")).expect(202);
        awaitGone("later");

        east.kubelet().confirmDeletions(true);

        assertThat(clusterOf(api.get(path("web") + "/wait").expect(200))).isEqualTo("west");
        awaitBound(west, 2);
        assertNothingIsLeftIn(east);
    }

    private void release(KubeControlPlane plane, String pod) {
        plane.client()
                .pods()
                .inNamespace(namespace)
                .withName(pod)
                .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"metadata\": {\"finalizers\": null}}");
    }

    /** The namespace stays, with what Kubernetes puts into it. */
    private void assertNothingIsLeftIn(KubeControlPlane plane) {
        KubernetesClient client = plane.client();
        assertThat(plane.pods(namespace)).isEmpty();
        assertThat(client.batch().v1().jobs().inNamespace(namespace).list().getItems())
                .isEmpty();
        assertThat(client.apps().deployments().inNamespace(namespace).list().getItems())
                .isEmpty();
        assertThat(client.configMaps().inNamespace(namespace).list().getItems())
                .extracting(map -> map.getMetadata().getName())
                .isSubsetOf("kube-root-ca.crt");
    }
}
