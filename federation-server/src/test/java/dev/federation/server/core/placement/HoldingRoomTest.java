package dev.federation.server.core.placement;

import static dev.federation.api.wire.Report.Start.BOUND;
import static dev.federation.server.support.Yaml.cronJob;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.PodFact;
import dev.federation.api.rest.Phase;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.server.core.scheduling.CycleState;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HoldingRoomTest {
    private final Story story = new Story();

    private String usedCpu() {
        return story.cluster("a").used().get("cpu");
    }

    @Test
    void simultaneousSubmissionsSeeEachOther() {
        story.join("a", 2);
        story.join("b", 2);

        story.turn(plane ->
                IntStream.range(0, 20).forEach(i -> story.offer(Story.key("d" + i), false, deployment("d" + i, 1, 1))));

        assertThat(IntStream.range(0, 20)
                        .mapToObj(i -> story.where("d" + i))
                        .collect(Collectors.groupingBy(where -> where, Collectors.counting())))
                .isEqualTo(Map.of("a", 2L, "b", 2L, "-", 16L));
    }

    @Test
    void roomIsCountedOnceFromTheDecisionToTheEnd() {
        ScriptedMember a = story.join("a", 8);

        story.submit("p", pod("p", 3));
        assertThat(usedCpu()).isEqualTo("3");
        assertThat(story.cluster("a").held()).containsEntry("cpu", "3").containsEntry("pods", "1");

        PodFact bound = a.podOf("p", 0, "n0");
        a.add(bound);
        assertThat(usedCpu()).isEqualTo("3");
        assertThat(story.cluster("a").held()).isEmpty();

        a.delta(List.of(), List.of(bound.key()), a.progress("p", BOUND, State.SUCCEEDED));
        assertThat(usedCpu()).isEqualTo("0");
    }

    @Test
    void anUpdateKeepsItsRoomWhileItsAgentIsStillTrying() {
        ScriptedMember a = story.join("a", 4);
        story.submit("web", deployment("web", 1, 1));
        a.reports("web", BOUND, State.AVAILABLE);
        story.submit("web", deployment("web", 3, 1));

        Delegation update = a.delegation("web");
        Delegation.Item item = update.objects().get(0);
        RunnableStatus asBefore =
                new RunnableStatus(item.ref(), item.digest(), State.RUNNING, 1, 1, "Retrying", null, null, List.of());
        a.report(new Report.Progress(update.attempt(), 2, false, Report.Start.WAITING, null, List.of(asBefore)));

        assertThat(usedCpu()).isEqualTo("3");
        assertThat(story.submit("p", pod("p", 2)).phase()).isEqualTo(Phase.PENDING);
    }

    @ParameterizedTest
    @CsvSource({"false, Pending", "true, Placed"})
    void aRefusedUpdateKeepsItsRoomUnlessItCanNeverBeMade(boolean invalid, String phaseOfNext) {
        ScriptedMember a = story.join("a", 4);
        story.submit("web", deployment("web", 1, 1));
        a.completes("web");
        story.submit("web", deployment("web", 4, 1));
        Report.Progress asked = a.progress("web", Report.Start.WAITING, RunnableStatus.State.RUNNING);
        RunnableStatus web = asked.runnables().get(0);

        a.report(new Report.Progress(
                asked.attempt(),
                2,
                false,
                Report.Start.WAITING,
                new Report.Refusal("Forbidden", "no", invalid),
                List.of(new RunnableStatus(web.ref(), web.digest(), web.state(), 1, 1, null, null, null, List.of()))));

        assertThat(story.submit("next", pod("next", 1)).phase()).hasToString(phaseOfNext);
    }

    @Test
    void anUpdateThatLacksRoomIsExplainedInItsOwnClusterOnly() {
        story.join("a", 4);
        story.submit("web", deployment("web", 1, 2));
        story.join("b", 16);
        story.submit("web", deployment("web", 1, 8));

        story.turn(plane -> {
            var update = plane.workloads().queued(Story.key("web"));
            assertThat(plane.placementQueries().clusterNames(update)).containsExactly("a");
            assertThat(plane.placementQueries()
                            .preview(update, new CycleState())
                            .chosen())
                    .isEmpty();
        });
    }

    @Test
    void aPodBoundOnTheNodePlannedForAnotherPodFreesNothing() {
        ScriptedMember a = story.join("a", 4, 4);
        Stream.of("first", "second", "third").forEach(name -> story.submit(name, pod(name, 4)));

        a.add(a.podOf("first", 0, "n1"));

        assertThat(story.where("third")).isEqualTo("-");
    }

    @Test
    void aReplicaThatIsLostKeepsItsRoom() {
        ScriptedMember a = story.join("a", 4);
        story.submit("web", deployment("web", 2, 2));
        PodFact evicted = a.podOf("web", 0, "n0");
        a.add(evicted, a.podOf("web", 1, "n0"));
        story.submit("p", pod("p", 2));

        a.remove(evicted);

        assertThat(story.cluster("a").held()).containsEntry("cpu", "2");
        assertThat(story.where("p")).isEqualTo("-");
    }

    @Test
    void holdsSurviveARestart() {
        story.join("a", 4);
        story.submit("held", pod("held", 4));
        story.submit("next", pod("next", 4));

        story.restart(Duration.ofSeconds(1), false);
        story.connect("a", TestFacts.nodes(4));

        assertThat(story.where("next")).isEqualTo("-");
    }

    @Test
    void holdsOfSeveralSizesAllFitAgainAfterARestart() {
        story.join("a", 4, 2);
        story.submit("mixed", pod("small", 2), pod("large", 4));

        story.restart(Duration.ofSeconds(1), false);
        story.connect("a", TestFacts.nodes(4, 2));

        assertThat(usedCpu()).isEqualTo("6");
    }

    @Test
    void aCronJobMustFitOneRunAndHoldsNothing() {
        story.join("a", 4);

        assertThat(story.submit("large", cronJob("large", 5)).phase()).isEqualTo(Phase.PENDING);
        assertThat(story.submit("small", cronJob("small", 4)).phase()).isEqualTo(Phase.PLACED);
        assertThat(usedCpu()).isEqualTo("0");
    }

    @Test
    void podsAreSteeredOnlyWhereAnotherChoiceCouldStrandOne() {
        ScriptedMember tight = story.join("a", 2, 8);
        story.turn(plane -> story.offer(Story.key("mixed"), false, pod("small", 2), pod("large", 8)));
        ScriptedMember roomy = story.join("b", 16, 16, 16);
        story.turn(plane -> story.offer(Story.key("free"), false, pod("small", 2), pod("large", 8)));

        assertThat(tight.delegation("mixed").objects())
                .extracting(Delegation.Item::preferredNodes)
                .containsExactly(List.of("n1"), List.of("n0"));
        assertThat(roomy.delegation("free").objects())
                .extracting(Delegation.Item::preferredNodes)
                .containsExactly(List.of(), List.of());
    }
}
