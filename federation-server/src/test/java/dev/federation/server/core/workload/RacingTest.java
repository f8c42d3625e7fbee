package dev.federation.server.core.workload;

import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.CheckType;
import dev.federation.api.rest.Phase;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.Report.Room;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RacingTest {
    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 4);
    private final ScriptedMember b = story.join("b", 4);
    private final ScriptedMember c = story.join("c", 4);

    /** Only the best few are asked. */
    @Test
    void theFirstToBeReservedIsAllowedAndTheOtherReleased() {
        race("");
        assertThat(story.phase("j")).isEqualTo(Phase.RESERVING);
        assertThat(c.received(ServerMessage.Reserve.class)).isEmpty();
        assertThat(used()).containsExactly("2", "2", "0");

        b.reservation("j", Room.RESERVED, null);
        a.reservation("j", Room.RESERVED, null);

        assertThat(b.last()).isInstanceOf(ServerMessage.Allow.class);
        assertThat(a.last())
                .isEqualTo(new ServerMessage.Remove(
                        a.delegation("j").attempt(), "ci", List.of(), ServerMessage.Remove.Cause.STOPPED));
        assertThat(a.received(ServerMessage.Allow.class)).isEmpty();
        assertThat(story.where("j")).isEqualTo("b");
        assertThat(used()).containsExactly("0", "2", "0");

        a.ends("j", Report.Ending.REMOVED);
        assertThat(a.last()).isInstanceOf(ServerMessage.Forget.class);
    }

    @Test
    void theWinnerIsStoredAndIsAllowedAgainOnlyUntilItHasCreatedSomething() {
        race("");
        b.reservation("j", Room.RESERVED, null);

        story.restart(Duration.ZERO, false);
        assertThat(story.connect("a", TestFacts.nodes(4)).received(ServerMessage.Remove.class))
                .hasSize(1);
        ScriptedMember winner = story.connect("b", TestFacts.nodes(4));
        assertThat(winner.received(ServerMessage.Allow.class)).hasSize(1);

        winner.reports("j", Report.Start.BOUND, RunnableStatus.State.RUNNING);
        story.restart(Duration.ZERO, false);
        assertThat(story.connect("b", TestFacts.nodes(4)).received(ServerMessage.Run.class))
                .hasSize(1);
    }

    @Test
    void ifNoneReservesTheNextBestIsTriedAndAnEarlierAttemptCannotWin() {
        race(", startWithin: 10s");
        a.reservation("j", Room.SOUGHT, "no GPU");
        b.reservation("j", Room.REFUSED, "quota exceeded");
        assertThat(story.view("j").message()).isEqualTo("Waiting for a reservation in a (no GPU)");

        story.pass(Duration.ofSeconds(9));
        assertThat(c.received(ServerMessage.Reserve.class)).isEmpty();
        story.pass(Duration.ofSeconds(1));
        a.reservation("j", Room.RESERVED, null);

        assertThat(c.delegation("j").attempt().number()).isEqualTo(3);
        assertThat(a.received(ServerMessage.Allow.class)).isEmpty();
        c.reservation("j", Room.RESERVED, null);
        assertThat(story.where("j")).isEqualTo("c");
    }

    @Test
    void aCandidateThatLapsedRacesAgainAsANewAttempt() {
        race(", clusterSelector: {matchLabels: {federation.dev/cluster: a}}");
        AttemptId first = a.delegation("j").attempt();
        a.reservation("j", Room.LAPSED, "not allowed in time");
        a.ends("j", Report.Ending.REMOVED);

        a.report(new Report.Reservation(first, Room.RESERVED, null));

        assertThat(story.phase("j")).isEqualTo(Phase.RESERVING);
        assertThat(a.delegation("j").attempt().number()).isEqualTo(2);
    }

    @Test
    void aCandidateThatCannotBeSeenLosesAtOnce() {
        race("");
        a.disconnect();
        b.disconnect();

        assertThat(story.view("j").message()).isEqualTo("Waiting for a reservation in c");
    }

    @Test
    void aLoserThatIsDeadDoesNotHoldUpADeletion() {
        race("");
        b.reservation("j", Room.RESERVED, null);
        story.delete("j", false);
        b.ends("j", Report.Ending.REMOVED);
        assertThat(story.exists("j")).isTrue();

        a.disconnect();

        assertThat(story.exists("j")).isFalse();
    }

    @Test
    void nothingIsReservedBeforeThePermit() {
        story.define("ok", CheckType.EXTERNAL, true, "");
        race("");
        assertThat(a.received(ServerMessage.Reserve.class)).isEmpty();

        story.answer("j", "ok", 1, CheckOutcome.PASSED);

        assertThat(story.view("j").message()).isEqualTo("Waiting for a reservation in a or b");
        assertThat(used()).containsExactly("2", "2", "0");
    }

    @Test
    void anInvalidPodANewRevisionAndADeletionEachReleaseEveryCandidate() {
        race("");
        a.reservation("j", Room.INVALID, "bad name");
        assertThat(story.view("j").message()).isEqualTo("bad name");
        List.of(a, b).forEach(member -> member.ends("j", Report.Ending.REMOVED));
        assertThat(story.state("j").settled()).isTrue();

        race(", priority: 1");
        race(", priority: 2");
        assertThat(story.view("j").message()).isEqualTo("Waiting for a reservation in b");
        story.delete("j", false);

        assertThat(Stream.of(a, b, c).map(ScriptedMember::last)).hasOnlyElementsOfType(ServerMessage.Remove.class);
        assertThat(used()).containsOnly("0");
        List.of(a, b, c).forEach(member -> member.ends("j", Report.Ending.REMOVED));
        assertThat(story.exists("j")).isFalse();
    }

    @Test
    void racesThatNobodyWinsEndAtGiveUpAfter() {
        race(", startWithin: 10s, giveUpAfter: 15s");
        story.pass(Duration.ofSeconds(20));

        assertThat(story.view("j").message()).isEqualTo("Gave up after 15s. c: Not reserved within 10s");
    }

    private void race(String more) {
        story.submit("j", job("j", 2, 1), placement("candidates: 2" + more));
    }

    private List<String> used() {
        return Stream.of("a", "b", "c")
                .map(name -> story.cluster(name).used().get("cpu"))
                .toList();
    }
}
