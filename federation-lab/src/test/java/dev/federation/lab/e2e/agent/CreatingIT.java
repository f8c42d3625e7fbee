package dev.federation.lab.e2e.agent;

import static dev.federation.lab.e2e.agent.Manifests.configMap;
import static dev.federation.lab.e2e.agent.Manifests.controller;
import static dev.federation.lab.e2e.agent.Manifests.job;
import static dev.federation.lab.e2e.agent.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.api.wire.ServerMessage;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class CreatingIT extends AgentScenario {
    @Test
    void theDocumentArrivesWholeAndKeepsItsFieldsWhenTheFinalizerComesOff() {
        plane.client().resource("""
                apiVersion: node.k8s.io/v1
                kind: RuntimeClass
                metadata: {name: sandbox}
                handler: runsc
                """).serverSideApply();
        Delegation.Item written = Manifests.item("""
                {apiVersion: v1, kind: Pod, metadata: {name: p, finalizers: [example.com/mine]},
                 spec: {runtimeClassName: sandbox, restartPolicy: OnFailure, hostUsers: false, fromTheFuture: true,
                  resources: {limits: {cpu: '2'}}, volumes: [{name: scratch, emptyDir: {}}],
                  containers: [{name: main, image: busybox}]}}
                """);
        Delegation.Item steered = new Delegation.Item(
                written.ref(),
                written.digest(),
                written.document(),
                List.of("n1", "n2"),
                List.of(),
                Delegation.Tenure.NEW);
        Delegation work =
                run(new Delegation(delegation().attempt(), 1, namespace, List.of(steered), Set.of(), List.of()));
        bound(work);
        JsonNode before = live("v1", "pods", "p");
        assertThat(before.at("/metadata/finalizers")).hasSize(2);

        server.send(new ServerMessage.Stored(work.attempt(), stored(work).created()));

        JsonNode after = SOON.until(
                () -> live("v1", "pods", "p"),
                pod -> pod.at("/metadata/finalizers").size() == 1);
        assertThat(after.at("/metadata/finalizers/0").asString()).isEqualTo("example.com/mine");
        assertThat(after.path("spec")).isEqualTo(before.path("spec"));
        for (String field :
                List.of("/runtimeClassName", "/restartPolicy", "/hostUsers", "/resources/limits", "/volumes/0")) {
            assertThat(after.at("/spec" + field)).isEqualTo(written.document().at("/spec" + field));
        }
        assertThat(live("v1", "namespaces", namespace)
                        .at("/metadata/labels/pod-security.kubernetes.io~1enforce")
                        .asString())
                .isEqualTo("baseline");
        plane.client().pods().inNamespace(namespace).withName("p").edit(pod -> {
            pod.getMetadata().setFinalizers(List.of());
            return pod;
        });
    }

    @Test
    void finalizersOfPodsThatHaveYetToStartComeOffTwoAtATime() {
        AtomicInteger underWay = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        interceptor = (call, real) -> {
            if (!call.equals("patch Pod")) {
                return real.call();
            }
            most.accumulateAndGet(underWay.incrementAndGet(), Math::max);
            try {
                return real.call();
            } finally {
                underWay.decrementAndGet();
            }
        };
        Delegation work =
                run(IntStream.range(0, 8).mapToObj(i -> pod("p" + i, "1m")).toArray(String[]::new));
        bound(work);

        server.send(new ServerMessage.Stored(work.attempt(), stored(work).created()));

        SOON.until(() -> IntStream.range(0, 8)
                .allMatch(i ->
                        live("v1", "pods", "p" + i).at("/metadata/finalizers").isEmpty()));
        assertThat(most.get()).isBetween(1, 2);
    }

    @Test
    void aPodInAKnownNamespaceCostsOneCall() {
        bound(run(pod("first", "1m")));
        calls.clear();
        bound(run(pod("second", "1m")));
        assertThat(calls).containsExactly("create Pod");
    }

    @Test
    void companionsComeFirstAndNothingIsCreatedAfterARefusal() {
        Delegation work = run(
                configMap("good", "a: b"),
                configMap("bad", "'no spaces': b"),
                configMap("later", "a: b"),
                pod("p", "1m"));

        Report.Refusal refusal = refusal(work);

        assertThat(refusal.reason()).isEqualTo("Invalid");
        assertThat(refusal.everywhere()).isTrue();
        assertThat(refusal.message()).contains("ConfigMap bad", "no spaces");
        assertThat(status(work, any -> true).state()).isEqualTo(State.ABSENT);
        assertThat(live("v1", "configmaps", "good")).isNotEmpty();
        assertThat(live("v1", "configmaps", "later")).isEmpty();
        assertThat(pods()).isEmpty();
    }

    @Test
    void aControllerWhosePodsWouldBeRefusedIsNotCreatedUntilTheyWouldNot() {
        Delegation work = run(
                job("j", 1, "1m").replace("restartPolicy: Never", "restartPolicy: Never, serviceAccountName: runner"));

        Report.Refusal refusal = refusal(work);
        assertThat(refusal.reason()).isEqualTo("Forbidden");
        assertThat(refusal.everywhere()).isFalse();
        assertThat(refusal.message()).contains("a pod of Job j", "runner");
        assertThat(calls).doesNotContain("create Job");

        createByHand("{apiVersion: v1, kind: ServiceAccount, metadata: {name: runner}}");
        assertThat(bound(work).refusal()).isNull();
    }

    @Test
    void aTakenNodePortIsThisClustersProblemAlone() {
        String service = """
                {apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {type: NodePort, ports: [{port: 80,
                 nodePort: 30077}]}}
                """;
        createByHand(service.formatted("theirs"));
        Report.Refusal refusal = refusal(run(service.formatted("ours")));
        assertThat(refusal.message()).contains("already allocated");
        assertThat(refusal.everywhere()).isFalse();
    }

    @Test
    void theOwnersLimitsHoldWhateverTheServerOrders() {
        Delegation role = run(
                configMap("c", "a: b"), "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}}");
        Delegation system = run(new Delegation(
                delegation().attempt(),
                1,
                "kube-system",
                delegation(pod("p", "1m")).objects(),
                Set.of(),
                List.of()));

        assertThat(refusal(role).reason()).isEqualTo("NotAllowed");
        assertThat(refusal(system).reason()).isEqualTo("NotAllowed");
        assertThat(calls).isEmpty();
    }

    @Test
    void aForeignObjectIsNeitherChangedNorDeleted() {
        createByHand(configMap("c", "whose: theirs"));
        createByHand(controller("Deployment", "web", "replicas: 0,", "1m"));
        JsonNode before = live("v1", "configmaps", "c");

        for (Delegation work :
                List.of(run(configMap("c", "whose: ours")), run(controller("Deployment", "web", "", "1m")))) {
            assertThat(refusal(work).reason()).isEqualTo("Conflict");
            remove(work);
            assertThat(ending(work)).isEqualTo(Report.Ending.REMOVED);
        }

        assertThat(live("v1", "configmaps", "c")).isEqualTo(before);
        assertThat(calls).allMatch(call -> call.startsWith("get "));
    }

    @Test
    void everyKindOfServiceBecomesAvailable() {
        plane.kubelet().startPods(true);
        String claims = """
                replicas: 1, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce],
                 resources: {requests: {storage: 1Gi}}}}],
                """;
        Delegation unboundClaim = run(controller("StatefulSet", "db", claims, "1m")
                .replace("image: busybox", "image: busybox, volumeMounts: [{name: data, mountPath: /data}]"));
        Delegation work = run(
                pod("p", "1m").replace("Never", "Always"),
                controller("Deployment", "d", "replicas: 2,", "1m"),
                controller("ReplicaSet", "r", "", "1m"),
                controller("StatefulSet", "s", "replicas: 2,", "1m"),
                controller("DaemonSet", "n", "", "1m"),
                """
                {apiVersion: batch/v1, kind: CronJob, metadata: {name: c}, spec: {schedule: '0 0 29 2 *', jobTemplate:
                 {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: busybox}]}}}}}}
                """);

        Report.Progress done = progress(
                work,
                report -> report.start() == Report.Start.BOUND
                        && report.runnables().stream().allMatch(runnable -> runnable.state() == State.AVAILABLE));

        assertThat(done.runnables()).extracting(RunnableStatus::wantedPods).containsExactly(1, 2, 1, 2, 0, 0);
        assertThat(status(unboundClaim, status -> "Unschedulable".equals(status.reason()))
                        .message())
                .contains("PersistentVolumeClaim");
    }

    @Test
    void aPodThatFitsNowhereSaysWhyAndItsWarningComesBack() {
        Delegation work = run(pod("p", Manifests.TOO_BIG));

        assertThat(status(work, status -> "Unschedulable".equals(status.reason()))
                        .message())
                .contains("Insufficient cpu");
        Report.Observed warning = awaitReport(work, Report.Observed.class, any -> true);
        assertThat(warning.object()).isEqualTo("Pod p");
        assertThat(warning.reason()).isEqualTo("FailedScheduling");
    }

    @Test
    void aFailedJobGivesItsExitCodeAndOutlivesItsTimeToLive() {
        Delegation work = run(job("j", 1, "1m"));
        bound(work);
        String pod = pods().get(0).getMetadata().getName();

        plane.kubelet().finish(pods().get(0), 3);

        RunnableStatus status = status(work, it -> it.state().finished());
        assertThat(List.of(status.state(), status.reason(), status.message(), status.exitCode(), status.wantedPods()))
                .containsExactly(
                        State.FAILED, "BackoffLimitExceeded", "container main of pod " + pod + " exited with 3", 3, 0);
        assertThat(live("batch/v1", "jobs", "j").path("spec").propertyNames())
                .contains("template")
                .doesNotContain("ttlSecondsAfterFinished");
    }
}
