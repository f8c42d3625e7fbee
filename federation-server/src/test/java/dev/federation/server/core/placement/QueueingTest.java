package dev.federation.server.core.placement;

import static dev.federation.server.support.TestFacts.foreignPod;
import static dev.federation.server.support.TestFacts.node;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class QueueingTest {
    private final Story story = new Story();

    @Test
    void theMessageFollowsTheFleetUntilThereIsRoom() {
        assertThat(story.submit("p", pod("p", 4)).message()).isEqualTo("No cluster is registered");

        ScriptedMember a = story.join("a", 2);
        assertThat(story.view("p").message()).isEqualTo("No cluster fits. a: Insufficient cpu (1 node)");

        a.add(node("large", 4));
        assertThat(story.where("p")).isEqualTo("a");
        assertThat(story.view("p").message()).isNull();
        assertThat(story.history("p")).containsExactly("Submitted", "Unschedulable", "Placed");
    }

    @Test
    void aPodThatLeavesMakesRoom() {
        ScriptedMember a = story.join("a", 4);
        PodFact other = foreignPod("other", "n0", 1);
        a.add(other);
        assertThat(story.submit("p", pod("p", 4)).phase()).isEqualTo(Phase.PENDING);

        a.remove(other);

        assertThat(story.phase("p")).isEqualTo(Phase.PLACED);
    }

    @Test
    void liftingACordonWakesWhatWaitedForIt() {
        story.join("a", 4);
        story.register("a", Map.of(), List.of(), true);
        assertThat(story.submit("p", pod("p", 1)).phase()).isEqualTo(Phase.PENDING);

        story.register("a", Map.of(), List.of(), false);

        assertThat(story.phase("p")).isEqualTo(Phase.PLACED);
    }

    @Test
    void aRemovedClusterLeavesTheMessage() {
        story.join("a", 1);
        story.submit("p", pod("p", 4));

        story.turn(plane -> plane.registry().unregister("a", false));

        assertThat(story.view("p").message()).isEqualTo("No cluster is registered");
    }

    @Test
    void priorityGoesFirstAndThenAge() {
        ScriptedMember a = story.join("a");
        story.submit("old", pod("old", 4));
        story.submit("young", pod("young", 4));
        story.submit("urgent", pod("urgent", 4), placement("priority: 5"));

        a.add(node("x", 4));
        assertThat(Stream.of("old", "young", "urgent").map(story::where)).containsExactly("-", "-", "a");
        a.add(node("y", 4));
        assertThat(Stream.of("old", "young", "urgent").map(story::where)).containsExactly("a", "-", "a");
    }

    @Test
    void aLongQueueInOneNamespaceDoesNotTakeAllTheRoom() {
        ScriptedMember a = story.join("a");
        IntStream.range(0, 5).forEach(i -> story.submit("busy/p" + i, pod("p" + i, 4)));
        story.submit("quiet/p", pod("p", 4));

        a.add(node("x", 8));

        assertThat(Stream.of("busy/p0", "busy/p1", "quiet/p").map(story::where)).containsExactly("a", "-", "a");
    }

    @Test
    void aNameConflictHoldsUpNoLookalikeAndEndsWithTheOtherWorkload() {
        ScriptedMember a = story.join("a", 1);
        story.submit("owner", pod("shared", 1));
        story.submit("twin", pod("shared", 1));
        story.submit("lookalike", pod("other", 1));

        a.add(node("x", 8));
        assertThat(Stream.of("twin", "lookalike").map(story::where)).containsExactly("-", "a");

        story.delete("owner", false);
        assertThat(story.where("twin"))
                .as("the name is in use until the member confirms")
                .isEqualTo("-");
        a.ends("owner", Report.Ending.REMOVED);
        assertThat(story.where("twin")).isEqualTo("a");
    }

    @Test
    void moreThanOneTurnsWorthIsAllPlaced() {
        ScriptedMember a = story.join("a");
        story.turn(plane ->
                IntStream.range(0, 600).forEach(i -> story.offer(Story.key("p" + i), false, pod("p" + i, 1))));

        a.add(IntStream.range(0, 6).mapToObj(i -> node("x" + i, 100)).toArray(Fact[]::new));

        assertThat(a.received(ServerMessage.Run.class)).hasSize(600);
    }

    @Test
    void aPausedServerPlacesNothingAndSaysSo() {
        story.join("a", 4);
        story.restart(Duration.ZERO, true);
        story.connect("a", TestFacts.nodes(4));

        WorkloadView paused = story.submit("p", pod("p", 1));
        assertThat(paused.reason()).isEqualTo("Queued");
        assertThat(paused.message()).contains("federation.start-paused");

        story.restart(Duration.ZERO, false);
        story.connect("a", TestFacts.nodes(4));
        assertThat(story.where("p")).isEqualTo("a");
    }
}
