package dev.federation.lab.e2e.agent;

import static dev.federation.lab.e2e.agent.Manifests.TOO_BIG;
import static dev.federation.lab.e2e.agent.Manifests.configMap;
import static dev.federation.lab.e2e.agent.Manifests.controller;
import static dev.federation.lab.e2e.agent.Manifests.job;
import static dev.federation.lab.e2e.agent.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.kube.KubeApiException;
import dev.federation.api.facts.Fact;
import dev.federation.api.json.Json;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.MarkedObject;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.ServerMessage;
import dev.federation.api.wire.ServerMessage.Remove.Cause;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What outlives a revision, a move or a deletion, and for how long. */
class RemovingIT extends AgentScenario {
    private static final String CRON_JOB = """
            {apiVersion: batch/v1, kind: CronJob, metadata: {name: tick}, spec: {schedule: '0 0 29 2 *',
              jobTemplate: {metadata: {labels: {app: tick}}, spec: {template: {spec: {restartPolicy: Never,
                containers: [{name: main, image: busybox, envFrom: [{configMapRef: {name: %s}}]}]}}}}}}
            """;
    private static final String DATABASE = controller("StatefulSet", "db", """
                    replicas: %d, podManagementPolicy: Parallel,
                    persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete},
                    volumeClaimTemplates: [{metadata: {name: data},
                      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],
                    """, "1m");
    private static final String WEB = controller("Deployment", "web", "", "1m");

    @Test
    void nothingThatARevisionDropsGoesBeforeItsServicesAreAvailable() {
        plane.kubelet().startPods(true);
        Delegation other = applied(run(configMap("old", "a: b")));
        Delegation first = held(configMap("old", "a: b"), WEB);
        available(first);
        plane.kubelet().startPods(false);

        Delegation second = update(first, configMap("new", "a: b"), controller("Deployment", "next", "", "1m"));
        assertThat(bound(second).droppedRemain()).isTrue();
        stopAgent();
        startAgent();
        assertThat(bound(second).droppedRemain()).isTrue();
        remove(other);
        ending(other);
        assertThat(calls).noneMatch(call -> call.startsWith("delete "));

        plane.kubelet().run(podOf("next"));
        pruned(second);
        assertThat(live("v1", "configmaps", "old")).isEmpty();
        assertThat(live("apps/v1", "deployments", "web")).isEmpty();
    }

    @Test
    void whatTheRunOfAnEarlierTemplateUsesStaysUntilItHasEnded() {
        Delegation first = held(configMap("old", "a: b"), configMap("unused", ""), CRON_JOB.formatted("old"));
        startRun();

        Delegation second = update(first, configMap("new", "a: b"), CRON_JOB.formatted("new"));
        event(second, "DroppedObjectsRemain", "ConfigMap old stays until Job tick-1 has ended");
        assertThat(live("v1", "configmaps", "old")).isNotEmpty();
        assertThat(live("v1", "configmaps", "unused")).isEmpty();

        plane.kubelet().finish(podOf("tick-1"), 0);
        pruned(second);
        assertThat(live("v1", "configmaps", "old")).isEmpty();
    }

    @Test
    void aDroppedCronJobLetsItsRunEndAndIsResumedByARollback() {
        String[] documents = {configMap("c", "a: b"), CRON_JOB.formatted("c")};
        Delegation first = held(documents);
        startRun();

        Delegation second = update(first, configMap("other", ""));
        event(second, "DroppedObjectsRemain", "its run Job tick-1 has not ended");
        assertThat(cronJob().at("/spec/suspend").asBoolean()).isTrue();
        applied(update(second, documents));

        assertThat(cronJob().at("/spec/suspend").asBoolean()).isFalse();
        assertThat(calls).doesNotContain("delete CronJob");
    }

    @Test
    void anObjectThatAnOrderLeavesOutStaysForThePodsThatUseIt() {
        Delegation first = held(configMap("hook", "a: b"), CRON_JOB.formatted("hook"));
        Delegation other = applied(run(configMap("hook", "a: b")));
        applied(restate(first, Delegation.Tenure.HELD, CRON_JOB.formatted("hook")));

        remove(other);
        ending(other);

        assertThat(live("v1", "configmaps", "hook")).isNotEmpty();
    }

    @Test
    void aMovedCronJobIsSuspendedAndGoesWithItsCompanionsWhenItsRunHasEnded() {
        Delegation other = applied(run(configMap("c", "a: b")));
        Delegation work = held(configMap("c", "a: b"), CRON_JOB.formatted("c"));
        startRun();

        remove(work, Cause.MOVED);
        waitsFor(work, "CronJob tick is suspended, and its run Job tick-1 has not ended");
        remove(other);
        ending(other);
        assertThat(cronJob().at("/spec/suspend").asBoolean()).isTrue();
        assertThat(calls).noneMatch(call -> call.startsWith("delete "));

        plane.kubelet().finish(podOf("tick-1"), 0);
        ending(work);
        assertThat(cronJob()).isEmpty();
        assertThat(live("v1", "configmaps", "c")).isEmpty();
        assertThat(pods()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"MOVED", "STOPPED", "withdrawn", "no right to patch", "stray"})
    void aStatefulSetThatIsNotDeletedByItsUserLeavesItsClaims(String how) {
        Delegation first = held(DATABASE.formatted(2));
        SOON.until(() -> owners("data-db-0") == 1 && owners("data-db-1") == 1);
        // The StatefulSet controller never updates the PVC of a replica that has been scaled away.
        Delegation work = applied(update(first, DATABASE.formatted(1)));
        SOON.until(() -> pods().size() == 1);

        switch (how) {
            case "withdrawn" -> withdraw(work);
            case "stray" -> {
                server.order(work.attempt(), new ServerMessage.Forget(work.attempt()));
                assertThat(ask(new AgentRequest.RemoveStrays(survey()), AgentReply.StraysRemoved.class)
                                .objection())
                        .isNull();
            }
            default -> {
                interceptor = (call, real) -> {
                    if (how.startsWith("no right") && call.equals("patch PersistentVolumeClaim")) {
                        throw new KubeApiException(403, "Forbidden", "forbidden");
                    }
                    return real.call();
                };
                remove(work, how.equals("STOPPED") ? Cause.STOPPED : Cause.MOVED);
                ending(work);
            }
        }

        SOON.until(() -> live("apps/v1", "statefulsets", "db").isEmpty() && pods().isEmpty());
        for (String name : List.of("data-db-0", "data-db-1")) {
            assertThat(claim(name).path("metadata").propertyNames())
                    .contains("uid")
                    .doesNotContain("deletionTimestamp", "ownerReferences");
        }
    }

    @Test
    void aDeletedStatefulSetTakesItsClaimsIfItsPolicySaysSo() {
        Delegation work = held(DATABASE.formatted(1));
        SOON.until(() -> owners("data-db-0") == 1);

        remove(work);

        SOON.until(() -> claim("data-db-0").isEmpty());
    }

    @Test
    void whatHelmWouldKeepOutlivesItsWorkloadAndIsTakenUpByTheNext() {
        plane.kubelet().startPods(true);
        String[] documents = {kept(configMap("c", "a: b")), kept(WEB)};
        Delegation first = held(documents);
        available(first);
        JsonNode uid = web().at("/metadata/uid");
        Delegation rival = run(documents[1]);
        assertThat(refusal(rival).reason()).as("while it has a workload").isEqualTo("Conflict");
        withdraw(rival);

        remove(first);
        ending(first);
        assertThat(survey()).singleElement().matches(MarkedObject::kept);

        Delegation second = run(documents);
        available(second);
        assertThat(web().at("/metadata/uid")).isEqualTo(uid);
        assertThat(calls).noneMatch(call -> call.startsWith("delete "));

        remove(second, Cause.MOVED);
        ending(second);
        assertThat(web()).as("it runs elsewhere now").isEmpty();
        assertThat(live("v1", "configmaps", "c")).isNotEmpty();
    }

    @Test
    void aKeptObjectStaysWhenDroppedAndWhenTheWorkloadThatTookItUpIsWithdrawn() {
        String big = kept(controller("Deployment", "web", "", TOO_BIG));
        Delegation first = held(kept(configMap("c", "a: b")), big);

        pruned(update(first, configMap("other", "")));
        withdraw(applied(run(big)));
        applied(run(big));

        assertThat(calls).noneMatch(call -> call.startsWith("delete "));
    }

    @Test
    void aKeptJobIsReplacedByTheNextWorkloadOnlyOnceItHasEnded() {
        String kept = kept(job("j", 1, "1m"));
        Delegation first = run(kept);
        bound(first);
        JsonNode uid = live("batch/v1", "jobs", "j").at("/metadata/uid");
        remove(first);
        ending(first);

        Delegation second = run(kept);
        status(second, status -> String.valueOf(status.message()).contains("was kept, and has not ended"));
        plane.kubelet().finish(podOf("j"), 0);

        bound(second);
        assertThat(live("batch/v1", "jobs", "j").at("/metadata/uid")).isNotEqualTo(uid);
    }

    @ParameterizedTest
    @EnumSource(names = {"DELETED", "MOVED"})
    void jobsThatWereStartedByHandBlockNothingAndStay(Cause cause) {
        Delegation work = held(configMap("c", "a: b"), CRON_JOB.formatted("c"));
        kubectl("create", "job", "owned", "--from=cronjob/tick");
        createByHand(jobFromTemplate("tick-free").toString());
        SOON.until(() -> pods().size() == 2);

        remove(work, cause);
        ending(work);

        assertThat(cronJob()).isEmpty();
        assertThat(live("batch/v1", "jobs", "owned").path("metadata").propertyNames())
                .contains("uid")
                .doesNotContain("ownerReferences");
        assertThat(pods()).hasSize(2).noneMatch(Pod::isMarkedForDeletion);
    }

    @Test
    void aCopyOfAJobsPodIsNeitherDeletedNorAStray() {
        Delegation work = run(job("j", 1, "1m"));
        bound(work);
        JsonNode original = Json.MAPPER.valueToTree(podOf("j").getMetadata());
        ObjectNode copy = Manifests.item(pod("debug", "1m")).document();
        copy.withObjectProperty("metadata").set("annotations", original.path("annotations"));
        original.path("labels").forEachEntry((name, value) -> {
            if (name.startsWith("federation.dev/")) {
                copy.withObject("/metadata/labels").set(name, value);
            }
        });
        createByHand(copy.toString());

        remove(work);
        ending(work);

        assertThat(pods()).singleElement().matches(pod -> !pod.isMarkedForDeletion());
        assertThat(survey()).isEmpty();
    }

    @Test
    void aCopyOfAPodThatIsBoundAndSucceedsIsNotTakenForIt() {
        Delegation work = run(pod("p", TOO_BIG));
        status(work, status -> "Unschedulable".equals(status.reason()));
        ObjectNode copy = Manifests.item(pod("debug-1", "1m")).document();
        JsonNode original = live("v1", "pods", "p").path("metadata");
        List.of("labels", "annotations")
                .forEach(field -> copy.withObjectProperty("metadata").set(field, original.path(field)));
        createByHand(copy.toString());
        SOON.until(() -> server.facts.containsKey(new Fact.Key("Pod", namespace + "/debug-1"))
                && podOf("debug").getSpec().getNodeName() != null);
        plane.kubelet().finish(podOf("debug"), 0);

        assertThat(withdraw(work)).isEqualTo(Report.Ending.WITHDRAWN);
        assertThat(pods()).singleElement().matches(pod -> !pod.isMarkedForDeletion());
    }

    @Test
    void aRemovalNamesThePodAndTheFinalizerThatItWaitsFor() {
        Delegation work = run(WEB);
        bound(work);
        String name = podOf("web").getMetadata().getName();
        edit("pod", name, "{metadata: {finalizers: [example.com/hold]}}");

        remove(work);
        waitsFor(work, "Pod " + name + " is held by the finalizer example.com/hold");
        edit("pod", name, "{metadata: {finalizers: null}}");

        assertThat(ending(work)).isEqualTo(Report.Ending.REMOVED);
    }

    private static String kept(String yaml) {
        ObjectNode document = Manifests.item(yaml).document();
        document.withObject("/metadata/annotations").put("helm.sh/resource-policy", "keep");
        return document.toString();
    }

    /** Makes the Job that the schedule would. */
    private void startRun() {
        ObjectNode job = jobFromTemplate("tick-1");
        job.withArray("/metadata/ownerReferences")
                .addObject()
                .put("apiVersion", "batch/v1")
                .put("kind", "CronJob")
                .put("name", "tick")
                .put("controller", true)
                .set("uid", cronJob().at("/metadata/uid"));
        createByHand(job.toString());
        SOON.until(() -> pods().stream().anyMatch(pod -> pod.getSpec().getNodeName() != null));
    }

    private ObjectNode jobFromTemplate(String name) {
        ObjectNode job = cronJob().at("/spec/jobTemplate").asObject().deepCopy();
        job.put("apiVersion", "batch/v1").put("kind", "Job");
        job.withObjectProperty("metadata").put("name", name);
        return job;
    }

    private void waitsFor(Delegation delegation, String what) {
        awaitReport(
                delegation, Report.Removing.class, report -> report.waitingFor().equals(what));
    }

    private List<MarkedObject> survey() {
        return ask(new AgentRequest.Survey(Map.of()), AgentReply.Surveyed.class).objects();
    }

    private <R extends AgentReply> R ask(AgentRequest request, Class<R> type) {
        server.messages.clear();
        server.send(new ServerMessage.Ask(type.hashCode(), request));
        return SOON.until(
                        () -> server.messages.stream()
                                .filter(AgentMessage.Answer.class::isInstance)
                                .map(answer -> type.cast(((AgentMessage.Answer) answer).reply()))
                                .findFirst(),
                        answer -> answer.isPresent())
                .orElseThrow();
    }

    private Pod podOf(String owner) {
        return pods().stream()
                .filter(pod -> pod.getMetadata().getName().startsWith(owner + "-"))
                .findFirst()
                .orElseThrow();
    }

    private int owners(String claim) {
        return claim(claim).at("/metadata/ownerReferences").size();
    }

    private JsonNode claim(String name) {
        return live("v1", "persistentvolumeclaims", name);
    }

    private JsonNode cronJob() {
        return live("batch/v1", "cronjobs", "tick");
    }

    private JsonNode web() {
        return live("apps/v1", "deployments", "web");
    }
}
