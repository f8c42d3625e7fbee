package dev.federation.server.core.cache;

import static dev.federation.server.core.story.Story.key;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.rest.Drain;
import dev.federation.api.rest.Phase;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.journal.SetAsideChange;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.scheduling.Scheduler;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.core.workload.DeclinedException;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.feature.workload.spec.WorkloadSpecBuilder;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.time.Duration;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** A workload that the server cannot handle affects no other workload. */
class SetAsideTest {

    private final Story story = new Story();
    private final ScriptedMember east = story.join("east", 4);
    private final List<SetAsideChange> changes = new ArrayList<>();
    private Predicate<WorkloadChange> unstorable = change -> false;

    SetAsideTest() {
        story.endTurn = plane -> {
            TurnChanges turn = plane.endTurn(change -> {
                if (unstorable.test(change)) {
                    throw new IllegalStateException("no stored form");
                }
            });
            changes.addAll(turn.setAside());
            return turn;
        };
    }

    @Test
    void aStepThatThrowsSetsAsideItsWorkloadWhichKeepsItsRoomAndHearsNothing() {
        story.submit("bad", pod("bad", 3));
        story.submit("good", pod("good", 1));
        Workload stored = story.state("bad");

        breakAStepOf("bad");
        east.completes("bad");
        story.submit("next", pod("next", 3));
        story.pass(Duration.ofSeconds(5));
        east.completes("good");

        assertThat(changes)
                .singleElement()
                .satisfies(change -> assertThat(change.key()).isEqualTo(key("bad")));
        assertThat(story.state("bad")).isEqualTo(stored);
        assertThat(story.phase("next")).isEqualTo(Phase.PENDING);
        assertThat(story.phase("good")).isEqualTo(Phase.SUCCEEDED);
        assertThat(east.closedBecause).isNull();
    }

    @Test
    void aWorkloadThatIsSetAsideGetsNoOrdersAndItsDeadlinesDoNotPass() {
        story.submit("bad", pod("bad", 1));
        Workload stored = story.state("bad");
        breakAStepOf("bad");

        east.disconnect();
        ScriptedMember again = story.connect("east", TestFacts.nodes(4));
        story.pass(Duration.ofMinutes(2));

        assertThat(again.received)
                .noneMatch(message -> message.toString().contains(stored.id().toString()));
        assertThat(again.received(ServerMessage.OrdersComplete.class)).hasSize(1);
        assertThat(story.state("bad")).isEqualTo(stored);
    }

    @Test
    void requestsAreRefusedButAForcedDeleteRemovesItAndFreesItsRoom() {
        story.submit("bad", pod("bad", 4));
        story.submit("next", pod("next", 4));
        breakAStepOf("bad");

        assertThatThrownBy(() -> story.submit("bad", pod("bad", 1)))
                .isInstanceOf(DeclinedException.class)
                .hasMessageContainingAll("ci/bad is set aside", "NullPointerException");
        assertThatThrownBy(() -> story.turn(plane -> plane.registry().unregister("east", false)))
                .hasMessageContaining("still holds ci/bad");
        assertThat(story.drain("east").staying()).extracting(Drain.Entry::name).containsExactly("bad");
        story.register("east", Map.of(), List.of(), false);

        story.turn(plane -> plane.setAside().delete(key("bad")));

        assertThat(story.exists("bad")).isFalse();
        assertThat(east.received(ServerMessage.Remove.class)).hasSize(1);
        assertThat(story.where("next")).isEqualTo("east");
        assertThat(story.submit("bad", pod("bad", 1)).revision()).isEqualTo(2);
    }

    @Test
    void aChangeThatCannotBeStoredIsTakenBackAndSendsNothing() {
        story.submit("bad", deployment("bad", 1, 1));
        east.completes("bad");
        Workload stored = story.state("bad");
        east.received.clear();
        unstorable = change -> change.after().key().equals(key("bad"));

        story.turn(plane -> {
            story.offer(key("bad"), false, deployment("bad", 3, 1));
            story.offer(key("good"), false, pod("good", 1));
        });
        story.submit("rest", pod("rest", 2));

        assertThat(story.state("bad")).isEqualTo(stored);
        assertThat(east.received(ServerMessage.Run.class))
                .as("the orders of good, and of rest in the room that was given back")
                .hasSize(2);
        assertThat(changes).extracting(SetAsideChange::kind).containsExactly(SetAsideChange.Kind.SET_ASIDE);
    }

    @Test
    void aNewWorkloadThatCannotBeStoredLeavesNothing() {
        unstorable = change -> true;
        story.turn(plane -> story.offer(key("bad"), false, pod("bad", 4)));

        assertThat(story.exists("bad")).isFalse();
        assertThat(east.received(ServerMessage.Run.class)).isEmpty();
        assertThat(changes).extracting(SetAsideChange::kind).containsExactly(SetAsideChange.Kind.DISCARDED);

        unstorable = change -> false;
        assertThat(story.submit("bad", pod("bad", 4)).phase()).isEqualTo(Phase.PLACED);
    }

    @Test
    void aDecisionThatThrowsDelaysNoWorkloadBehindIt() {
        WorkloadSpec spec = WorkloadSpecBuilder.of(Yaml.read("ci", pod("bad", 1)), Object::toString);

        story.turn(plane -> {
            plane.workloads()
                    .submit(
                            key("bad"),
                            new UUID(1, 1),
                            new Event.Submitted(failingInTheScheduler(spec), false, null),
                            new byte[0]);
            story.offer(key("good"), false, pod("good", 4));
        });

        assertThat(changes)
                .singleElement()
                .satisfies(change -> assertThat(change.cause()).hasMessage("no decision"));
        assertThat(story.where("bad")).isEqualTo("-");
        assertThat(story.where("good")).isEqualTo("east");
    }

    @Test
    void aWorkloadThatMissedARestoreIsHeldWhenItIsTriedAgain() {
        story.submit("bad", pod("bad", 1));
        breakAStepOf("bad");
        story.restart(Duration.ZERO, false);

        story.turn(plane -> plane.setAside().retry(story.state("bad").id(), true));

        assertThat(story.view("bad").reason()).isEqualTo("Restored");
        assertThat(story.history("bad")).contains(SetAsideChange.RETRIED);
    }

    @Test
    void anyOtherStoryFailsIfAWorkloadIsSetAside() {
        story.endTurn = ControlPlane::endTurn;
        story.submit("bad", pod("bad", 1));

        assertThatThrownBy(() -> breakAStepOf("bad")).hasCauseInstanceOf(NullPointerException.class);
    }

    private void breakAStepOf(String name) {
        story.turn(plane -> plane.workloads().apply(story.state(name).id(), new Event.Reported("east", null)));
    }

    private static WorkloadSpec failingInTheScheduler(WorkloadSpec spec) {
        List<NamedObject> objects = new AbstractList<>() {
            @Override
            public NamedObject get(int index) {
                if (StackWalker.getInstance()
                        .walk(frames ->
                                frames.anyMatch(frame -> frame.getClassName().equals(Scheduler.class.getName())))) {
                    throw new IllegalStateException("no decision");
                }
                return spec.objects().get(index);
            }

            @Override
            public int size() {
                return spec.objects().size();
            }
        };
        return new WorkloadSpec(
                spec.digest(),
                spec.labels(),
                spec.placement(),
                spec.podSets(),
                spec.services(),
                objects,
                spec.keptAfterFinish(),
                spec.autoscaled(),
                spec.templates(),
                spec.variants(),
                spec.features(),
                spec.keepsObjects());
    }
}
