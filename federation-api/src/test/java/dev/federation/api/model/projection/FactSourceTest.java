package dev.federation.api.model.projection;

import static dev.federation.api.Documents.tree;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.Resources;
import dev.federation.api.facts.Taint;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class FactSourceTest {
    private static final UUID WORKLOAD = UUID.fromString("00000000-0000-0000-0000-000000000007");

    @Test
    void aNodeKeepsWhatSchedulingNeeds() {
        JsonNode node = tree("""
                metadata: {name: n1, labels: {zone: a}}
                spec: {unschedulable: true, taints: [{key: gpu, effect: NoSchedule}]}
                status: {capacity: {cpu: '4'}, allocatable: {cpu: 3900m, memory: 1Ki}}
                """);

        Fact fact = FactSource.NODES.project(node, "ours").orElseThrow();

        assertThat(fact)
                .isEqualTo(new NodeFact(
                        "n1",
                        Map.of("zone", "a"),
                        List.of(new Taint("gpu", "", "NoSchedule")),
                        true,
                        new Resources(Map.of("cpu", 3900L, "memory", 1024L))));
        assertThat(FactSource.NODES.key(node)).isEqualTo(fact.key());
    }

    @ParameterizedTest
    @CsvSource({
        "'', Pending, false",
        "n1, Pending, true",
        "n1, Running, true",
        "n1, Succeeded, false",
        "n1, Failed, false"
    })
    void onlyABoundAndUnfinishedPodTakesRoom(String node, String phase, boolean takesRoom) {
        JsonNode pod = tree("{metadata: {namespace: ci, name: p}, spec: {nodeName: '%s'}, status: {phase: %s}}"
                .formatted(node, phase));

        assertThat(FactSource.PODS.project(pod, "ours").isPresent()).isEqualTo(takesRoom);
        assertThat(FactSource.PODS.key(pod)).isEqualTo(new Fact.Key("Pod", "ci/p"));
    }

    @Test
    void ourPodHasAnOwnerAndNoMarksInItsShape() {
        PodFact pod = marked("ours", "2");

        assertThat(pod.owner()).isEqualTo(new PodFact.Owner(new AttemptId(WORKLOAD, 2), "Job.batch/build"));
        assertThat(pod.shape().labels()).isEqualTo(Map.of("app", "web"));
        assertThat(pod.terminating()).isTrue();
    }

    @Test
    void aPodOfAnotherFederationOrWithEditedMarksIsAStranger() {
        assertThat(marked("theirs", "2").owner()).isNull();
        assertThat(marked("ours", "two").owner()).isNull();
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            # spec, allocated, actual, reason of the pending resize, held
            1, 2, 2, Deferred, 2000
            3, 2, 2, Deferred, 3000
            3, 2, 2, Infeasible, 2000
            1, 4, 2, Deferred, 4000
            1, -4, -2, Deferred, 1000
            """)
    void aContainerThatIsResizedHoldsTheLargerAmount(
            String spec, String allocated, String actual, String reason, long held) {
        PodFact pod = project("""
                spec:
                  nodeName: n1
                  containers: [&c {name: c, resources: {requests: {cpu: '%s'}}}]
                  initContainers: [{<<: *c, name: s, restartPolicy: Always}]
                status:
                  containerStatuses: [&c {name: c, allocatedResources: {cpu: '%s'}, resources: {requests: {cpu: '%s'}}}]
                  initContainerStatuses: [{<<: *c, name: s}]
                  conditions: [{type: PodResizePending, reason: %s}]
                """.formatted(spec, allocated, actual, reason));

        assertThat(pod.shape().requests().get("cpu")).isEqualTo(2 * held);
    }

    private static PodFact marked(String federation, String attempt) {
        return project("""
                metadata:
                  deletionTimestamp: '2030-01-01T00:00:00Z'
                  annotations: {federation.dev/runnable: Job.batch/build}
                  labels:
                    app: web
                    federation.dev/federation: %s
                    federation.dev/workload: %s
                    federation.dev/attempt: '%s'
                spec: {nodeName: n1}
                """.formatted(federation, WORKLOAD, attempt));
    }

    private static PodFact project(String pod) {
        return (PodFact) FactSource.PODS.project(tree(pod), "ours").orElseThrow();
    }
}
