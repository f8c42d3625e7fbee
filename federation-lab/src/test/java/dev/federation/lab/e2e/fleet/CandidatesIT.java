package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.job;
import static dev.federation.lab.e2e.fleet.Manifests.placement;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.Marks;
import dev.federation.lab.kube.KubeControlPlane;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Eight Jobs of two pods race in two clusters, each of which has room for exactly all of them. */
class CandidatesIT extends EndToEnd {
    private static final int JOBS = 8;
    private static final int PODS = 2 * JOBS;

    private final List<KubeControlPlane> planes = List.of(east, west);

    @BeforeEach
    void addNodes() {
        planes.forEach(plane -> fleet.addNodes(plane, 2, String.valueOf(JOBS)));
    }

    @Test
    void eachJobRunsInExactlyOneCluster() {
        submitJobs();

        assertEachRunsOnce();
        assertThat(podsEverCreated).filteredOn(CandidatesIT::isStandIn).hasSizeGreaterThanOrEqualTo(PODS);
    }

    @Test
    void aMemberWhoseSchedulerIsDeadLosesEveryRaceAlthoughItIsPreferred() {
        east.stopScheduler();

        submitAtOnce(JOBS, "job", name -> racing(name, ", prefer: [{matchLabels: {site: east}}]"));

        assertEachRunsOnce();
        assertThat(east.pods(namespace)).isEmpty();
        assertThat(events("job0"))
                .filteredOn(event -> event.startsWith("Reserving"))
                .hasSize(2);
    }

    @Test
    void aServerThatIsKilledWhileBothClustersReserveAllowsOnlyOne() {
        submitJobsThatNoSchedulerSees();

        fleet.server().kill();
        planes.forEach(KubeControlPlane::startScheduler);
        planes.forEach(plane -> awaitBound(plane, PODS));
        fleet.server().start();

        assertEachRunsOnce();
    }

    @Test
    void anAgentThatIsKilledAsItBeginsToWinLeavesNothingTwiceAndNothingBehind() {
        submitJobsThatNoSchedulerSees();

        east.startScheduler();
        eventually().until(() -> !podsEverCreated.stream().allMatch(CandidatesIT::isStandIn));
        fleet.killAgent(east);
        west.startScheduler();
        fleet.startAgent(east);

        assertEachRunsOnce();
    }

    private void submitJobs() {
        submitAtOnce(JOBS, "job", name -> racing(name, ""));
    }

    private void submitJobsThatNoSchedulerSees() {
        planes.forEach(KubeControlPlane::stopScheduler);
        submitJobs();
        planes.forEach(plane -> eventually()
                .untilAsserted(
                        () -> assertThat(plane.pods(namespace)).hasSize(PODS).allMatch(CandidatesIT::isStandIn)));
        assertThat(phaseOf(workload("job0"))).isEqualTo("Reserving");
    }

    private void assertEachRunsOnce() {
        eventually()
                .untilAsserted(() -> assertThat(planes.stream().flatMap(plane -> plane.pods(namespace).stream()))
                        .noneMatch(CandidatesIT::isStandIn)
                        .extracting(pod -> pod.getSpec().getNodeName())
                        .hasSize(PODS)
                        .doesNotContainNull());
        List<String> names = IntStream.range(0, JOBS).mapToObj(i -> "job" + i).toList();
        for (String name : names) {
            KubeControlPlane winner = clusterOf(awaitPhase(name, "Placed")).equals(east.name()) ? east : west;
            assertThat(winner.pods(namespace))
                    .filteredOn(pod -> appOf(pod).equals(name))
                    .hasSize(2);
        }
        eventually()
                .untilAsserted(() -> assertThat(podsEverCreated)
                        .filteredOn(pod -> !isStandIn(pod))
                        .as("the real pods that were ever created")
                        .hasSize(PODS));
    }

    private static String racing(String name, String morePlacement) {
        return job(name, "1").replace("backoffLimit: 0", "backoffLimit: 0\n  parallelism: 2\n  completions: 2")
                + placement("candidates: 2, startWithin: 5m" + morePlacement);
    }

    private static String appOf(Pod pod) {
        return pod.getMetadata().getLabels().get("app");
    }

    private static boolean isStandIn(Pod pod) {
        return pod.getMetadata().getLabels().containsKey(Marks.STAND_IN);
    }
}
