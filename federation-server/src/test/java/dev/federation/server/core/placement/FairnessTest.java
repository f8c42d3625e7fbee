package dev.federation.server.core.placement;

import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.withGpus;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.rest.Phase;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FairnessTest {
    private static final String SMALL = withGpus(job("NAME", 1, 1), 1);

    private final Story story = new Story();
    private final Random random = new Random(1);
    private final Map<UUID, String> names = new HashMap<>();
    private final Map<String, Integer> secondsLeft = new LinkedHashMap<>();
    private ScriptedMember member;

    /** {@link FairnessIT} queues 10,000. */
    @Test
    void aBacklogDoesNotHoldBackAnotherNamespacesFirstJob() {
        assertAnotherNamespaceOvertakes(200);
    }

    void assertAnotherNamespaceOvertakes(int backlog) {
        member = story.join("a", 1);
        queue("flood", backlog, job("NAME", 1, 1));
        member.reports("flood/j0", Report.Start.BOUND, RunnableStatus.State.RUNNING);
        story.pass(Story.RESERVE_AFTER.multipliedBy(2));
        queue("quiet", 1, job("NAME", 1, 1));

        member.completes("flood/j0");

        assertThat(story.phase("quiet/j" + backlog)).isEqualTo(Phase.PLACED);
    }

    /** Over twice {@code reserve-after}, and with jobs of other sizes and lengths, so that room is kept too. */
    @Test
    void sharesUnderContentionComeWithinFivePercentOfTheWeights() {
        Map<String, Integer> weights = new TreeMap<>(Map.of("one", 1, "two", 2, "three", 3));
        weights.forEach((namespace, weight) -> story.agree(namespace, "", weight));
        queue("one", 300, job("NAME", 1, 1));
        queue("two", 300, job("NAME", 1, 2));
        queue("three", 900, job("NAME", 1, 1));
        member = story.join("a", 30, 30, 30, 30);

        Map<String, Long> cpuSeconds = new HashMap<>();
        for (int step = 0; step < 120; step++) {
            run(10, 100, 300);
            weights.keySet()
                    .forEach(namespace ->
                            cpuSeconds.merge(namespace, story.used(namespace).get("cpu"), Long::sum));
        }

        double all = cpuSeconds.values().stream().mapToLong(Long::longValue).sum();
        weights.forEach((namespace, weight) -> assertThat(cpuSeconds.get(namespace) / all)
                .as(namespace)
                .isCloseTo(weight / 6.0, Percentage.withPercentage(5)));
    }

    @Test
    void aNamespaceIsJudgedByTheResourceOfWhichItUsesMost() {
        queue("gpus", 8, withGpus(job("NAME", 1, 5), 1));
        queue("cpus", 8, job("NAME", 1, 8));

        story.join("a").add(TestFacts.gpuNode("gpu", 4));

        assertThat(story.used("gpus").get("nvidia.com/gpu")).isEqualTo(3);
        assertThat(story.used("cpus").get("cpu")).isEqualTo(48_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"stream", "other"})
    void anEightGpuJobStartsInBoundedTimeInAnEndlessStreamOfOneGpuJobs(String namespace) {
        member = story.join("a");
        member.add(TestFacts.gpuNode("g0", 8), TestFacts.gpuNode("g1", 8));
        queue("stream", 16, SMALL);
        String large = queue(namespace, 1, withGpus(job("NAME", 1, 1), 8));

        int longestJob = 120;
        int waited = 0;
        for (; story.phase(large) == Phase.PENDING && waited < 3600; waited += 5) {
            queue("stream", 2, SMALL);
            run(5, 30, longestJob);
        }

        assertThat(waited)
                .isBetween(
                        (int) Story.RESERVE_AFTER.toSeconds(), (int) Story.RESERVE_AFTER.toSeconds() + longestJob + 10);
        run(5, 30, longestJob);
        assertThat(story.used("stream").plus(story.used("other")).get("nvidia.com/gpu"))
                .isEqualTo(16);
    }

    @Test
    void onlyTheNodesThatTheLargeJobCouldUseAreKeptAndBothSidesSayWhy() {
        starve();

        assertThat(story.submit("ci/small", SMALL.replace("NAME", "small")).message())
                .contains("Its room is kept for larger work");
        assertThat(story.view("large").message()).endsWith("Room that frees in a is kept for it");
        assertThat(story.submit("plain", job("plain", 1, 1)).phase()).isEqualTo(Phase.PLACED);
        assertThat(member.delegation("plain").objects().get(0).preferredNodes()).containsExactly("plain");
    }

    @Test
    void roomIsNoLongerKeptOnceTheLargeJobIsGoneAndNeverFromHigherPriority() {
        starve();
        story.submit("small", SMALL.replace("NAME", "small"));

        assertThat(story.submit("urgent", SMALL.replace("NAME", "urgent"), Yaml.placement("priority: 1"))
                        .phase())
                .isEqualTo(Phase.PLACED);
        assertThat(story.phase("small")).isEqualTo(Phase.PENDING);
        story.delete("large", false);
        assertThat(story.phase("small")).isEqualTo(Phase.PLACED);
    }

    @Test
    void nothingIsKeptForAJobThatAServiceWouldShutOutAnyway() {
        member = story.join("a");
        member.add(TestFacts.gpuNode("gpu", 8));
        story.submit("web", withGpus(Yaml.deployment("web", 1, 1), 1));
        member.completes("web");
        story.submit("large", withGpus(job("large", 1, 1), 8));
        story.pass(Story.RESERVE_AFTER);

        assertThat(story.submit("small", SMALL.replace("NAME", "small")).phase())
                .isEqualTo(Phase.PLACED);
    }

    @Test
    void roomIsKeptForALargeJobThatWaitsBehindManyWhichCouldNeverFit() {
        member = story.join("a");
        member.add(TestFacts.gpuNode("gpu", 8));
        IntStream.range(9, 60).forEach(gpus -> story.submit("huge" + gpus, withGpus(job("huge" + gpus, 1, 1), gpus)));
        story.submit("first", SMALL.replace("NAME", "first"));
        member.reports("first", Report.Start.BOUND, RunnableStatus.State.RUNNING);
        story.submit("large", withGpus(job("large", 1, 1), 8));
        story.pass(Story.RESERVE_AFTER);

        story.submit("small", SMALL.replace("NAME", "small"));
        assertThat(story.view("large").message()).endsWith("is kept for it");
        assertThat(story.phase("small")).isEqualTo(Phase.PENDING);

        member.completes("first");
        assertThat(story.phase("large")).isEqualTo(Phase.PLACED);
        member.completes("large");
        assertThat(story.phase("small")).isEqualTo(Phase.PLACED);
    }

    @Test
    void roomIsNotKeptFromAnOlderTwinThatComesBackToTheQueue() {
        member = story.join("a");
        member.add(TestFacts.gpuNode("gpu", 8));
        story.submit("older", withGpus(job("older", 1, 1), 8));
        story.submit("younger", withGpus(job("younger", 1, 1), 8));
        member.reports("older", Report.Start.HELD, RunnableStatus.State.PENDING);
        story.pass(Story.RESERVE_AFTER);
        story.submit("first", SMALL.replace("NAME", "first"), Yaml.placement("priority: 1"));
        story.submit("small", SMALL.replace("NAME", "small"));
        member.refuses("older", false);
        member.ends("older", Report.Ending.WITHDRAWN);
        assertThat(story.view("younger").message()).endsWith("is kept for it");
        member.reports("first", Report.Start.BOUND, RunnableStatus.State.RUNNING);
        story.pass(Duration.ofMinutes(1));

        member.completes("first");

        assertThat(story.phase("older")).isEqualTo(Phase.PLACED);
    }

    private void starve() {
        member = story.join("a");
        member.add(TestFacts.gpuNode("gpu", 8), TestFacts.node("plain", 4));
        story.submit("first", SMALL.replace("NAME", "first"));
        member.reports("first", Report.Start.BOUND, RunnableStatus.State.RUNNING);
        story.submit("large", withGpus(job("large", 1, 1), 8));
        story.pass(Story.RESERVE_AFTER);
    }

    /** Returns the name of the last. */
    private String queue(String namespace, int count, String manifest) {
        List<String> queued = IntStream.range(names.size(), names.size() + count)
                .mapToObj(i -> namespace + "/j" + i)
                .toList();
        story.turn(plane -> queued.forEach(name -> story.offer(
                Story.key(name), false, manifest.replace("NAME", Story.key(name).name()))));
        queued.forEach(name -> names.put(story.state(name).id(), name));
        return queued.get(count - 1);
    }

    /** Lets time pass, in which each job runs for a time between these bounds. */
    private void run(int seconds, int shortest, int longest) {
        for (ServerMessage.Run order : member.received(ServerMessage.Run.class)) {
            String name = names.get(order.delegation().attempt().workload());
            if (secondsLeft.putIfAbsent(name, shortest + random.nextInt(longest - shortest)) == null) {
                member.reports(name, Report.Start.BOUND, RunnableStatus.State.RUNNING);
            }
        }
        story.pass(Duration.ofSeconds(seconds));
        secondsLeft.replaceAll((name, left) -> left - seconds);
        secondsLeft.forEach((name, left) -> {
            if (left <= 0 && left > -seconds) {
                member.completes(name);
            }
        });
    }
}
