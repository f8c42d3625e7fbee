package dev.federation.lab.e2e.agent;

import static dev.federation.lab.e2e.agent.Manifests.configMap;
import static dev.federation.lab.e2e.agent.Manifests.job;
import static dev.federation.lab.e2e.agent.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.document.StandInSettings;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.PodFact;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.Report.Room;
import dev.federation.api.wire.ServerMessage;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A candidate on a real scheduler. The one node has 100 CPUs. */
class StandInsIT extends AgentScenario {
    private static final int TRIES = Integer.getInteger("handover.tries", 1);
    private static final String CLASS = StandInSettings.DEFAULT.priorityClass();

    private static final String RESTRICTED_JOB = """
            apiVersion: batch/v1
            kind: Job
            metadata: {name: build}
            spec:
              template:
                metadata: {labels: {app: build}}
                spec:
                  restartPolicy: Never
                  serviceAccountName: builder
                  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
                  nodeSelector: {kubernetes.io/os: linux}
                  volumes: [{name: settings, configMap: {name: settings}}]
                  initContainers:
                    - {name: proxy, restartPolicy: Always, resources: {requests: {cpu: 1}}, %1$s}
                    - {name: fetch, resources: {requests: {cpu: 7}}, %1$s}
                  containers:
                    - {name: main, command: [make], resources: {limits: {cpu: 2, memory: 1Gi}}, %1$s}
            """.formatted(
                    "image: busybox, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}");

    private final List<Delegation> ordered = new ArrayList<>();

    @AfterEach
    void emptyTheNode() {
        ordered.forEach(this::remove);
        ordered.forEach(this::ending);
        plane.client().pods().inNamespace(namespace).withGracePeriod(0).delete();
    }

    @Test
    void aStandInTakesTheRealPodsRoomInARestrictedNamespaceAndNothingElseIsCreated() {
        Delegation build = reserve(
                "{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {%s: restricted}}}"
                        .formatted(namespace, "pod-security.kubernetes.io/enforce"),
                "{apiVersion: v1, kind: ServiceAccount, metadata: {name: builder}}",
                configMap("settings", "a: b"),
                RESTRICTED_JOB);
        await(build, Room.RESERVED);

        Pod standIn = standIns().get(0);
        assertThat(pods()).hasSize(1);
        assertThat(standIn.getMetadata().getLabels()).containsEntry("app", "build");
        assertThat(standIn.getMetadata().getOwnerReferences().get(0).getController())
                .isTrue();
        assertThat(standIn.getSpec().getNodeSelector()).containsKey("kubernetes.io/os");
        assertThat(standIn.getSpec().getVolumes()).as("a token, or any other").isEmpty();
        assertThat(standIn.toString()).doesNotContain("busybox", "[make]");
        assertThat(live("v1", "configmaps", "settings").isMissingNode()).isTrue();
        PodFact held = factOf(standIn);

        allow(build);
        bound(build);
        SOON.until(() -> standIns().isEmpty());

        PodFact real = factOf(pods().get(0));
        assertThat(held.owner()).isNotNull().isEqualTo(real.owner());
        assertThat(held.shape().requests()).isEqualTo(real.shape().requests());
    }

    @Test
    void whatTheMemberWouldRefuseIsReportedBeforeAnyRoomIsTaken() {
        Delegation privileged = reserve(pod("a", "1").replace("restartPolicy", "hostPID: true, restartPolicy"));
        Delegation invalid = reserve(job("b", 1, "1").replace("Never", "Always"));

        assertThat(await(privileged, Room.REFUSED)).contains("Pod a", "PodSecurity");
        assertThat(await(invalid, Room.INVALID)).contains("Job b", "restartPolicy");
        assertThat(pods()).isEmpty();
    }

    @Test
    void aStandInPreemptsNothingAndSaysSoIfItsClassIsMissingOrWould() {
        priorityClass("urgent", 1000);
        priorityClass("spare", -10);
        occupy(inClass("spare", pod("local", "100")));
        plane.client().scheduling().v1().priorityClasses().withName(CLASS).delete();
        interceptor = (call, real) -> {
            if (call.equals("create PriorityClass")) {
                throw new KubeApiException(403, "Forbidden", "cannot create priorityclasses");
            }
            return real.call();
        };
        SOON.until(this::refusesTheClass);

        Delegation urgent = reserve(inClass("urgent", pod("urgent", "50")));
        assertThat(await(urgent, Room.REFUSED)).contains(CLASS, "cannot create priorityclasses");

        priorityClass(CLASS, 0);
        awaitMessage(urgent, "lacks preemptionPolicy: Never");

        interceptor = (call, real) -> real.call();
        plane.client().scheduling().v1().priorityClasses().withName(CLASS).delete();
        awaitMessage(urgent, "not eligible due to preemptionPolicy=Never");
        assertThat(live("v1", "pods", "local").at("/status/conditions").toString())
                .contains("PodScheduled")
                .doesNotContain("DisruptionTarget");
    }

    @Test
    void aPodOfHighPriorityWaitsBehindAGateForItsRoomEvenAcrossARestart() {
        priorityClass("urgent", 1000);
        priorityClass("spare", -10);
        occupy(inClass("spare", pod("local", "50")));
        Delegation urgent = reserve(inClass("urgent", pod("urgent", "50")));
        await(urgent, Room.RESERVED);
        interceptor = (call, real) -> {
            if (call.equals("patchStatus Pod")) {
                throw new KubeApiException(503, "ServiceUnavailable", "not now");
            }
            return real.call();
        };

        allow(urgent);
        Report.Progress gated =
                progress(urgent, report -> !report.runnables().get(0).pods().isEmpty());
        assertThat(gated.start()).isEqualTo(Report.Start.WAITING);
        assertThat(live("v1", "pods", "urgent").at("/spec/schedulingGates").toString())
                .contains(Marks.HANDOVER);
        stopAgent();
        interceptor = (call, real) -> real.call();
        run(stored(urgent));
        startAgent();

        bound(urgent);
        assertThat(pods()).extracting(pod -> pod.getMetadata().getName()).containsExactly("local", "urgent");
        assertThat(pods()).noneMatch(Pod::isMarkedForDeletion);
    }

    @Test
    void aJobOfHighPriorityEvictsNothingAsItsRoomIsFreedFirst() {
        priorityClass("urgent", 1000);
        priorityClass("spare", -10);
        occupy(inClass("spare", pod("local", "50")));
        Delegation urgent = reserve(inClass("urgent", job("urgent", 2, "25")));
        await(urgent, Room.RESERVED);

        allow(urgent);

        bound(urgent);
        assertThat(pods()).hasSize(3).noneMatch(StandInsIT::isStandIn).noneMatch(Pod::isMarkedForDeletion);
    }

    @Test
    void whereTheQuotaHasNoRoomForBothTheStandInsGoFirst() {
        createByHand("{apiVersion: v1, kind: ResourceQuota, metadata: {name: tight}, spec: {hard: {pods: 2}}}");
        SOON.until(
                () -> live("v1", "resourcequotas", "tight").at("/status/used").has("pods"));
        Delegation build = reserve(job("build", 2, "1"));
        await(build, Room.RESERVED);

        allow(build);

        bound(build);
        assertThat(standIns()).isEmpty();
        assertThat(server.reports)
                .noneMatch(report -> report instanceof Report.Progress progress && progress.refusal() != null);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void theRealPodsGetTheRoomAlthoughAnOlderLocalPodWaitsForIt(int size) {
        String cpu = String.valueOf(100 / size);
        int won = 0;
        for (int i = 0; i < TRIES; i++) {
            Delegation work = reserve(size == 1 ? pod("work" + i, cpu) : job("work" + i, size, cpu));
            await(work, Room.RESERVED);
            createByHand(pod("local", cpu));
            SOON.until(() -> live("v1", "pods", "local").toString().contains("Unschedulable"));

            allow(work);
            SOON.until(() -> pods().stream()
                            .filter(pod -> pod.getSpec().getNodeName() != null && !isStandIn(pod))
                            .count()
                    == size);

            won += live("v1", "pods", "local").at("/spec/nodeName").isMissingNode() ? 1 : 0;
            plane.client()
                    .pods()
                    .inNamespace(namespace)
                    .withName("local")
                    .withGracePeriod(0)
                    .delete();
            remove(work);
            assertThat(ending(work)).isEqualTo(Report.Ending.REMOVED);
            assertThat(pods()).isEmpty();
        }
        System.out.printf("Handover of %d pods: the real ones got the room in %d of %d tries%n", size, won, TRIES);
        assertThat(won).isEqualTo(TRIES);
    }

    private Delegation reserve(String... documents) {
        Delegation delegation = delegation(documents);
        server.order(delegation.attempt(), new ServerMessage.Reserve(delegation, Duration.ofMinutes(2)));
        ordered.add(delegation);
        return delegation;
    }

    private void allow(Delegation delegation) {
        server.order(delegation.attempt(), new ServerMessage.Allow(delegation));
    }

    /** Returns the report's message. */
    private String await(Delegation delegation, Room room) {
        return awaitReport(delegation, Report.Reservation.class, report -> report.room() == room)
                .message();
    }

    private void awaitMessage(Delegation delegation, String words) {
        awaitReport(
                delegation,
                Report.Reservation.class,
                report -> String.valueOf(report.message()).contains(words));
    }

    /**
     * Retries, because admission learns of PriorityClasses and ServiceAccounts only a moment after they are created.
     */
    private void occupy(String pod) {
        SOON.ignoreExceptions().untilAsserted(() -> createByHand(pod));
        SOON.until(() -> live("v1", "pods", "local").at("/spec").has("nodeName"));
    }

    private boolean refusesTheClass() {
        try {
            member.dryRun(
                    ResourceType.POD,
                    namespace,
                    Manifests.item(inClass(CLASS, pod("probe", "1"))).document());
            return false;
        } catch (KubeApiException e) {
            return e.getMessage().contains("no PriorityClass");
        }
    }

    private void priorityClass(String name, int value) {
        plane.client()
                .resource("apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: %s}\nvalue: %d"
                        .formatted(name, value))
                .serverSideApply();
    }

    private PodFact factOf(Pod pod) {
        return (PodFact) server.facts.get(
                new Fact.Key(PodFact.KIND, namespace + "/" + pod.getMetadata().getName()));
    }

    private List<Pod> standIns() {
        return pods().stream().filter(StandInsIT::isStandIn).toList();
    }

    private static boolean isStandIn(Pod pod) {
        return pod.getMetadata().getLabels().containsKey(Marks.STAND_IN);
    }

    private static String inClass(String priorityClass, String manifest) {
        return manifest.replace("restartPolicy", "priorityClassName: " + priorityClass + ", restartPolicy");
    }
}
