package dev.federation.lab.e2e.agent;

import static dev.federation.lab.e2e.agent.Manifests.configMap;
import static dev.federation.lab.e2e.agent.Manifests.controller;
import static dev.federation.lab.e2e.agent.Manifests.job;
import static dev.federation.lab.e2e.agent.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.RunnableStatus.State;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class UpdatingIT extends AgentScenario {
    private static final String SERVICE =
            "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {%s}, ports: [{port: 80}]}}";
    private static final String SECRET = "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {%s}}";

    @Test
    void whatARevisionLeavesOutGoesAndWhatOthersAddedStays() {
        plane.kubelet().startPods(true);
        Delegation first = run(
                configMap("old", "a: b"),
                configMap("c", "kept: '1', dropped: '2'"),
                SECRET.formatted("kept: a, dropped: b"),
                SERVICE.formatted("app: web, tier: front"),
                controller("Deployment", "web", "minReadySeconds: 5,", "1m"));
        bound(first);
        plane.client().configMaps().inNamespace(namespace).withName("c").edit(theirs -> {
            theirs.getData().put("theirs", "3");
            return theirs;
        });
        JsonNode clusterIp = live("v1", "services", "web").at("/spec/clusterIP");
        JsonNode template = live("apps/v1", "deployments", "web").at("/spec/template");

        pruned(revise(
                first,
                configMap("c", "kept: '9'"),
                SECRET.formatted("kept: c"),
                SERVICE.formatted("app: web"),
                controller("Deployment", "web", "replicas: 2, strategy: {type: Recreate},", "1m")));

        assertThat(live("v1", "configmaps", "old")).isEmpty();
        assertThat(live("v1", "configmaps", "c").path("data")).hasToString("{\"kept\":\"9\",\"theirs\":\"3\"}");
        assertThat(live("v1", "secrets", "s").path("data")).hasToString("{\"kept\":\"Yw==\"}");
        assertThat(live("v1", "services", "web").at("/spec/selector")).hasToString("{\"app\":\"web\"}");
        assertThat(live("v1", "services", "web").at("/spec/clusterIP")).isEqualTo(clusterIp);
        JsonNode spec = live("apps/v1", "deployments", "web").path("spec");
        assertThat(spec.has("minReadySeconds")).isFalse();
        assertThat(spec.path("template"))
                .as("an unchanged template does not roll")
                .isEqualTo(template);
        assertThat(pods()).hasSize(2);
    }

    @Test
    void aFinishedPodOrJobIsReplacedOnlyIfItChanged() {
        Delegation first = run(job("j", 1, "1m"), pod("changed", "1m"), pod("same", "1m"));
        bound(first);
        pods().forEach(pod -> plane.kubelet().finish(pod, 0));
        progress(first, report -> report.runnables().stream().allMatch(status -> status.state() == State.SUCCEEDED));

        Delegation second = revise(stored(first), job("j", 1, "2m"), pod("changed", "2m"), pod("same", "1m"));

        assertThat(bound(second).runnables())
                .extracting(RunnableStatus::state, RunnableStatus::exitCode)
                .containsExactly(tuple(State.PENDING, null), tuple(State.PENDING, null), tuple(State.SUCCEEDED, 0));

        SOON.until(() -> pods().size() == 3);
        pods().stream()
                .filter(pod -> pod.getStatus().getPhase().equals("Pending"))
                .forEach(pod -> plane.kubelet().finish(pod, 0));
        progress(second, report -> report.runnables().stream().allMatch(status -> status.state() == State.SUCCEEDED));
        Delegation rolledBack = revise(stored(second), job("j", 1, "1m"), pod("changed", "1m"), pod("same", "1m"));
        assertThat(bound(rolledBack).runnables())
                .extracting(RunnableStatus::state)
                .containsExactly(State.PENDING, State.PENDING, State.SUCCEEDED);
    }

    @Test
    void aSharedCompanionCannotBeChangedByANewcomerAndGoesWithItsLastUser() {
        Delegation one = run(configMap("shared", "a: b"), pod("one", "1m"));
        Delegation two = run(configMap("shared", "a: b"), pod("two", "1m"));
        bound(one);
        bound(two);
        Delegation other = run(configMap("shared", "a: c"));
        assertThat(refusal(other).reason()).isEqualTo("Conflict");
        assertThat(withdraw(other)).isEqualTo(Report.Ending.WITHDRAWN);

        remove(one);
        ending(one);
        assertThat(live("v1", "configmaps", "shared").at("/data/a").asString()).isEqualTo("b");

        remove(two);
        ending(two);
        assertThat(live("v1", "configmaps", "shared")).isEmpty();
    }

    @Test
    void aClaimAndItsNamespaceOutliveTheWorkloadAndAreReused() {
        String claim = """
                {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
                 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: %s}}}}
                """;
        Delegation first =
                run("{apiVersion: v1, kind: Namespace, metadata: {name: " + namespace + "}}", claim.formatted("1Gi"));
        bound(first);
        JsonNode uid = live("v1", "persistentvolumeclaims", "data").at("/metadata/uid");
        remove(first);
        ending(first);

        bound(run(claim.formatted("2Gi")));

        assertThat(live("v1", "persistentvolumeclaims", "data").at("/metadata/uid"))
                .isEqualTo(uid);
        assertThat(calls).noneMatch(call -> call.startsWith("delete "));
    }
}
