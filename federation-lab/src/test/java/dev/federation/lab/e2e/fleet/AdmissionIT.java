package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.deployment;
import static dev.federation.lab.e2e.fleet.Manifests.job;
import static dev.federation.lab.e2e.fleet.Manifests.only;
import static dev.federation.lab.e2e.fleet.Manifests.pod;
import static dev.federation.lab.e2e.fleet.Manifests.preferring;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.lab.kube.KubeControlPlane;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a member's API server would do to a pod, learnt through its agent. */
class AdmissionIT extends EndToEnd {
    @BeforeEach
    void addNodes() {
        fleet.addNodes(east, 1, "2");
        fleet.addNodes(west, 1, "8");
    }

    @Test
    void aQuotaWithRoomForTheRequestButNotTheLimitRulesItsClusterOut() {
        createByHand(east, quota("requests.cpu: 10, limits.cpu: 2"));
        awaitObjection(east, limited("greedy", 3), "ResourceQuota", "limits.cpu");

        placeAtOnceIn(west, "greedy", preferring(east, limited("greedy", 3)));
        placeAtOnceIn(east, "modest", preferring(east, limited("modest", 2)));

        awaitBound(west, 1);
        awaitBound(east, 1);
        assertPodsEverCreated("greedy", "modest");
    }

    @Test
    void aPodThatWaitsForQuotaIsBoundOnceAnotherFinishes() {
        createByHand(west, quota("limits.cpu: 3"));
        awaitObjection(west, limited("huge", 4), "limits.cpu");
        place("first", only(west, limited("first", 2)));
        submit("second", only(west, limited("second", 2)));
        assertThat(awaitUnschedulable("second").path("message").asString()).contains("west", "limits.cpu");

        west.kubelet().finish(awaitBound(west, 1).get(0), 0);

        awaitBound(west, 2);
        assertThat(events("second")).noneMatch(event -> event.startsWith("Refused"));
    }

    @Test
    void aQuotaThatIsNotJudgedIsNamedAndItsRefusalSendsTheWorkOn() {
        createByHand(east, quota("count/jobs.batch: 0"));
        String build = preferring(east, job("build", "1"));
        eventually()
                .untilAsserted(
                        () -> assertThat(explain(east, build).path("unchecked").toString())
                                .contains("count/jobs.batch"));

        submit("build", build);

        awaitBound(west, 1);
        assertThat(events("build")).anyMatch(event -> event.matches("Refused.*quota.*"));
    }

    @Test
    void aLimitBecomesTheRequestBeforeALimitRangeGivesItsDefault() {
        for (KubeControlPlane plane : List.of(east, west)) {
            createByHand(plane, """
                    apiVersion: v1
                    kind: LimitRange
                    metadata: {name: defaults}
                    spec: {limits: [{type: Container, default: {cpu: 1}, defaultRequest: {cpu: 1}}]}
                    """);
        }
        String threeThatAskForNothing = deployment("web", 3, "busybox").replace("{requests: {cpu: \"1\"}}", "{}");
        awaitObjection(east, threeThatAskForNothing, "Insufficient cpu");

        placeAtOnceIn(west, "large", preferring(east, pod("large", "3").replace("requests", "limits")));

        assertThat(awaitBound(west, 1)
                        .get(0)
                        .getSpec()
                        .getContainers()
                        .get(0)
                        .getResources()
                        .getRequests())
                .containsEntry("cpu", new Quantity("3"));
    }

    @Test
    void aRuntimeClassesOverheadCounts() {
        east.client().resource("""
                apiVersion: node.k8s.io/v1
                kind: RuntimeClass
                metadata: {name: heavy}
                handler: kata
                overhead: {podFixed: {cpu: 1}}
                """).serverSideApply();
        String heavy = "  runtimeClassName: heavy\n";

        awaitObjection(east, pod("large", "1001m") + heavy, "Insufficient cpu");
        awaitObjection(west, pod("small", "1") + heavy, "RuntimeClass");

        placeAtOnceIn(east, "small", preferring(west, pod("small", "1") + heavy));
        awaitBound(east, 1);
    }

    @Test
    void aMissingNamespaceIsCreatedOnlyWhereTheWorkGoes() {
        placeAtOnceIn(east, "build", preferring(east, job("build", "1")));

        awaitBound(east, 1);
        assertThat(east.client()
                        .namespaces()
                        .withName(namespace)
                        .require()
                        .getMetadata()
                        .getLabels())
                .containsKey("federation.dev/federation");
        assertThat(west.client().namespaces().withName(namespace).get()).isNull();
    }

    @Test
    void aNamespaceThatIsBeingDeletedRulesOutOnlyItsCluster() {
        east.client().resource("""
                apiVersion: v1
                kind: Namespace
                metadata: {name: %s}
                spec: {finalizers: [lab.federation.dev/hold]}
                """.formatted(namespace)).create();
        east.client().namespaces().withName(namespace).delete();
        String build = preferring(east, job("build", "1"));
        awaitObjection(east, build, "is being deleted");

        placeAtOnceIn(west, "build", build);

        awaitBound(west, 1);
    }

    /** It requests one CPU. */
    private static String limited(String name, int cpuLimit) {
        return pod(name, "1").replace("resources: {", "resources: {limits: {cpu: " + cpuLimit + "}, ");
    }

    private static String quota(String hard) {
        return "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: team}\nspec: {hard: {%s}}".formatted(hard);
    }
}
