package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.bundle;
import static dev.federation.lab.e2e.fleet.Manifests.cronJob;
import static dev.federation.lab.e2e.fleet.Manifests.deployment;
import static dev.federation.lab.e2e.fleet.Manifests.job;
import static dev.federation.lab.e2e.fleet.Manifests.only;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.Machine;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.CronJob;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What the fleet's admin sets on a namespace holds in real clusters. */
class NamespaceLimitsIT extends OnTwoClusters {
    @Test
    void aCronJobNeedsQuotaForARunAndItsRunsDoNotOverlap() {
        setTerms("{\"quota\": {\"nvidia.com/gpu\": \"4\"}}");
        fleet.addNodes(east, Machine.named("gpus").cpu("8").resource("nvidia.com/gpu", "16"));
        String training = cronJob("train", "@yearly").replace("  concurrencyPolicy: Forbid\n", "");

        submit("train", withGpus(training, 16));
        awaitOverQuota("train", "it needs 16 nvidia.com/gpu, more than the whole 4");

        rollOut("train", withGpus(training, 4));
        assertThat(find(east, CronJob.class, "train").getSpec().getConcurrencyPolicy())
                .isEqualTo("Forbid");
        assertThat(usage("nvidia.com/gpu")).isEqualTo("4");
    }

    @Test
    void aQuotaReachesACronJobThatIsThereAlready() {
        rollOut("report", only(east, cronJob("report", "@yearly").replace("Forbid", "Allow")));

        setTerms("{\"quota\": {\"pods\": \"1\"}}");

        eventually()
                .until(() -> find(east, CronJob.class, "report").getSpec().getConcurrencyPolicy(), "Forbid"::equals);
        awaitDone("report");
    }

    @Test
    void aBlankValueLiftsNoLimitAndACoreNamespaceTakesNoTerms() {
        for (String blank : List.of("{\"quota\": {\"cpu\": null}}", "{\"clusterSelector\": {\"matchLabels\": null}}")) {
            assertThat(fleet.admin()
                            .put("/namespaces/" + namespace, blank)
                            .expect(422)
                            .toString())
                    .contains("has no value");
        }
        String core = "{apiVersion: v1, kind: Namespace, metadata: {name: %s}, spec: {quota: {cpu: 1}}}";
        assertThat(api.put(path("terms"), core.formatted(namespace)).expect(422).toString())
                .contains("federation.dev/v1");
    }

    @Test
    void daemonSetsAutoscalersAndPodsWithoutRequestsDoNotPassAQuota() {
        setTerms("{\"quota\": {\"cpu\": \"2\"}}");
        fleet.addNodes(
                east, Machine.named("second").cpu("8"), Machine.named("third").cpu("8"));

        submit(
                "logs",
                only(
                        east,
                        deployment("logs", 1, "logs:1")
                                .replace("Deployment", "DaemonSet")
                                .replace("  replicas: 1\n", "")));
        submit("web", bundle(deployment("web", 1, "web:1"), """
                apiVersion: autoscaling/v2
                kind: HorizontalPodAutoscaler
                metadata: {name: web}
                spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
                """));
        submit("free", job("free", "1").replace("requests: {cpu: \"1\"}", ""));

        awaitOverQuota("logs", "it needs 3 cpu");
        awaitOverQuota("web", "it needs 9 cpu");
        awaitOverQuota("free", "a request for cpu");

        createByHand(west, """
                apiVersion: v1
                kind: LimitRange
                metadata: {name: defaults}
                spec: {limits: [{type: Container, defaultRequest: {cpu: 500m}}]}
                """);

        assertThat(clusterOf(awaitPhase("free", "Running"))).isEqualTo("west");
        assertThat(usage("cpu")).isEqualTo("500m");
        assertPodsEverCreated("free");
    }

    @Test
    void aPodThatIsSlowToEndHoldsItsQuota() {
        setTerms("{\"quota\": {\"cpu\": \"2\"}}");
        submit("slow", only(east, job("slow", "2")));
        awaitPhase("slow", "Running");
        east.kubelet().confirmDeletions(false);

        api.delete(path("slow")).expect(202);
        eventually().until(() -> east.pods(namespace).get(0).isMarkedForDeletion());
        submit("next", only(west, job("next", "1")));
        awaitOverQuota("next", "it needs 1 cpu");

        east.kubelet().confirmDeletions(true);
        awaitPhase("next", "Running");
    }

    @Test
    void indexesThatHaveFailedForGoodHoldNoQuota() {
        setTerms("{\"quota\": {\"cpu\": \"3\"}}");
        submit(
                "sweep",
                only(
                        east,
                        job("sweep", "1")
                                .replace(
                                        "backoffLimit: 0",
                                        "completionMode: Indexed\n  completions: 3\n  parallelism:"
                                                + " 3\n  backoffLimitPerIndex: 0")));
        List<Pod> pods = eventually().until(() -> readyPods(east, "sweep"), ready -> ready.size() == 3);
        submit("next", job("next", "2"));
        awaitOverQuota("next", "it needs 2 cpu");

        east.kubelet().finish(pods.get(0), 1);
        east.kubelet().finish(pods.get(1), 1);

        awaitPhase("next", "Running");
        assertThat(phaseOf(workload("sweep"))).isEqualTo("Running");
    }

    @Test
    void aClusterSelectorOutlastsOtherChangesAndNoPlacementLeavesIt() {
        setTerms("{\"clusterSelector\": {\"matchLabels\": {\"site\": \"east\"}}}");
        assertThat(setTerms("{\"weight\": 2}")
                        .at("/clusterSelector/matchLabels/site")
                        .asString())
                .isEqualTo("east");
        String away = only(west, job("away", "1"));

        awaitObjection(west, away, "clusterSelector of namespace " + namespace);
        submit("away", away);
        awaitUnschedulable("away");
        api.put("/namespaces/" + namespace, "{\"clusterSelector\": {}}").expect(403);

        setTerms("{\"clusterSelector\": \"site in (east, west)\"}");
        assertThat(clusterOf(awaitPhase("away", "Running"))).isEqualTo("west");
        assertThat(setTerms("{\"clusterSelector\": {}}").has("clusterSelector")).isFalse();
    }

    @Test
    void onlyAnAdminReadsTheJobOfACheck() {
        fleet.admin().put("/namespaces/" + namespace + "/checks/scan", """
                {"type": "job", "required": true, "job": {"apiVersion": "batch/v1", "kind": "Job", "spec": {
                  "template": {
                  "spec": {"restartPolicy": "Never", "containers": [
                    {"name": "scan", "image": "scanner", "args": ["hunter2"]}]}}}}}
                """).expect(201);
        submit("web", deployment("web", 1, "web:1"));
        String listed = "/namespaces/" + namespace + "/workloads?labelSelector=federation.dev/check";
        String job = path(eventually()
                .until(() -> api.get(listed).expect(200).at("/items/0/name").asString(""), name -> !name.isEmpty()));

        assertThat(fleet.admin().get(job + "/revisions").expect(200).toString()).contains("hunter2");
        assertThat(api.get(job + "/revisions").expect(200).toString())
                .contains("(hidden)")
                .doesNotContain("hunter2", "scanner");
    }

    private JsonNode setTerms(String terms) {
        return fleet.admin().put("/namespaces/" + namespace, terms).expect(200);
    }

    private String usage(String resource) {
        return api.get("/namespaces/" + namespace)
                .expect(200)
                .path("usage")
                .path(resource)
                .asString();
    }

    private void awaitOverQuota(String name, String words) {
        eventually().untilAsserted(() -> assertThat(workload(name).toString()).contains("\"OverQuota\"", words));
    }

    private static String withGpus(String manifest, int gpus) {
        return manifest.replace(
                "image: busybox", "image: busybox, resources: {limits: {nvidia.com/gpu: " + gpus + "}}");
    }
}
