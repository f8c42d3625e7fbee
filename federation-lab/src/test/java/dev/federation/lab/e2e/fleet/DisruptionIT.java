package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.job;
import static dev.federation.lab.e2e.fleet.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.dsl.PodResource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Work that something else ends. The test plays a kubelet whose containers exit with 0 on SIGTERM. */
class DisruptionIT extends EndToEnd {
    private static final String REPLACE_FAILED = "podReplacementPolicy: Failed";

    @BeforeEach
    void oneNodeThatTakesItsTime() {
        fleet.addNodes(east, 1, "8");
        east.kubelet().confirmDeletions(false);
    }

    @Test
    void anEvictedPodHasFailedAndHasNoExitCodeOfZero() {
        Pod pod = start(pod("work", "1"));
        inEast(pod).evict();
        stop(pod, 0);
        assertFailed("Evicted", "Eviction API");
    }

    @Test
    void aDeletedPodHasVanished() {
        Pod pod = start(pod("work", "1"));
        inEast(pod).delete();
        stop(pod, 0);
        assertFailed("Vanished", "was deleted");
    }

    @Test
    void aPodThatATaintDrivesOutWasEvicted() {
        Pod pod = start(pod("work", "1"));
        east.client().nodes().withName("east-0").patch(PatchContext.of(PatchType.JSON_MERGE), """
                {"spec": {"taints": [{"key": "spot", "effect": "NoExecute"}]}}""");
        stop(pod, 0);
        assertFailed("Evicted", "taint manager");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                REPLACE_FAILED,
                "podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}"
            })
    void aJobThatKubernetesCallsCompleteHasFailedIfItsPodWasEvicted(String policy) {
        // The time to live keeps the Job there to be looked at.
        Pod pod = start(jobWith(policy + "\n  ttlSecondsAfterFinished: 600"));
        inEast(pod).evict();
        stop(pod, 0);
        awaitCounts(1, 0);
        assertFailed("Evicted", "Eviction API");
    }

    @Test
    void aJobWhosePodIsPreemptedSaysByWhom() {
        Pod pod = start(job("work", "8"));
        east.client()
                .resource(
                        "apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: preempting}\nvalue: 9")
                .serverSideApply();
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> createByHand(east, pod("urgent", "8") + "  priorityClassName: preempting\n"));
        stop(pod, 137);

        JsonNode failed = awaitPhase("work", "Failed");
        assertThat(failed.path("reason").asString()).isEqualTo("Preempted");
        assertThat(failed.path("message").asString()).contains("default-scheduler", "exited with 137");
        assertThat(failed.path("exitCode").asInt()).isEqualTo(137);
    }

    @Test
    void aJobThatTriesAgainAfterAnEvictionStaysRunningAndSucceeds() {
        Pod first = start(jobWith("backoffLimit: 1"));
        inEast(first).evict();
        awaitCounts(0, 1);
        stop(first, 0);
        eventually().until(() -> workload("work").path("reason").asString(""), "Evicted"::equals);

        east.kubelet().finish(awaitBound(east, 1).get(0), 0);
        assertThat(awaitPhase("work", "Succeeded").path("exitCode").asInt(-1)).isZero();
        assertThat(events("work").stream().dropWhile(event -> !event.startsWith("Running")))
                .isNotEmpty()
                .noneMatch(event -> event.startsWith("Placed"));
    }

    @Test
    void aJobWhosePodIsDrainedAfterItsOwnEndHasSucceeded() {
        Pod pod = start(jobWith(REPLACE_FAILED));
        east.kubelet().finish(pod, 0);
        inEast(pod).evict();
        awaitPhase("work", "Succeeded");
    }

    @Test
    void evictionsAreFoundOutByAnAgentThatWasAway() {
        submit("held", pod("held", "1"));
        Pod held = awaitBound(east, 1).get(0);
        east.kubelet().run(held);
        submit("work", job("work", "1"));
        submit("patient", job("patient", "1").replace("backoffLimit: 0", REPLACE_FAILED));
        awaitBound(east, 3).forEach(east.kubelet()::run);
        awaitPhase("work", "Running");
        awaitPhase("patient", "Running");
        Pod quick = podOf("work");
        Pod patient = podOf("patient");
        fleet.killAgent(east);

        inEast(held).evict();
        east.kubelet().finish(held, 0);
        inEast(patient).evict();
        east.kubelet().finish(patient, 0);
        inEast(patient).withGracePeriod(0).delete();
        // All that is left of a pod that stopped before its Job saw the deletion: a success, and its kubelet's event.
        east.kubelet().finish(quick, 0);
        inEast(quick).delete();
        east.client()
                .v1()
                .events()
                .inNamespace(namespace)
                .resource(new EventBuilder()
                        .withNewMetadata()
                        .withName("killing")
                        .endMetadata()
                        .withNewInvolvedObject()
                        .withKind("Pod")
                        .withNamespace(namespace)
                        .withName(quick.getMetadata().getName())
                        .withUid(quick.getMetadata().getUid())
                        .endInvolvedObject()
                        .withReason("Killing")
                        .withMessage("Stopping container main")
                        .build())
                .create();
        awaitCounts(1, 0);
        eventually().until(() -> east.pods(namespace).size() == 1);
        fleet.startAgent(east);

        assertThat(awaitPhase("held", "Failed").path("reason").asString()).isEqualTo("Evicted");
        assertThat(awaitPhase("patient", "Failed").path("reason").asString()).isEqualTo("Vanished");
        assertFailed("Vanished", quick.getMetadata().getName());
    }

    private static String jobWith(String fields) {
        return job("work", "1").replace("backoffLimit: 0", fields);
    }

    private Pod start(String manifest) {
        submit("work", manifest);
        Pod pod = awaitBound(east, 1).get(0);
        east.kubelet().run(pod);
        awaitPhase("work", "Running");
        return pod;
    }

    /** Once it is being deleted, reports its exit and lets it go. */
    private void stop(Pod pod, int exitCode) {
        eventually().until(() -> inEast(pod).get().isMarkedForDeletion());
        east.kubelet().finish(pod, exitCode);
        east.kubelet().confirmDeletions(true);
        eventually().until(() -> inEast(pod).get() == null);
    }

    private void awaitCounts(int succeeded, int failed) {
        eventually().untilAsserted(() -> {
            Job job = east.client()
                    .batch()
                    .v1()
                    .jobs()
                    .inNamespace(namespace)
                    .withName("work")
                    .get();
            assertThat(job.getStatus().getSucceeded()).isEqualTo(succeeded == 0 ? null : succeeded);
            assertThat(job.getStatus().getFailed()).isEqualTo(failed == 0 ? null : failed);
        });
    }

    private void assertFailed(String reason, String words) {
        JsonNode failed = api.get(path("work") + "/wait").expect(424);
        assertThat(failed.path("reason").asString()).isEqualTo(reason);
        assertThat(failed.path("message").asString()).contains(words);
        assertThat(failed.hasNonNull("exitCode")).isFalse();
    }

    private Pod podOf(String app) {
        return east.client()
                .pods()
                .inNamespace(namespace)
                .withLabel("app", app)
                .list()
                .getItems()
                .get(0);
    }

    private PodResource inEast(Pod pod) {
        return east.client()
                .pods()
                .inNamespace(namespace)
                .withName(pod.getMetadata().getName());
    }
}
