package dev.federation.server.core.cache;

import static dev.federation.server.core.story.Story.key;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.rest.Drain;
import dev.federation.api.rest.Phase;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.engine.AgentMessageHandler;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.journal.SetAsideChange;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.placement.StarvationGuard;
import dev.federation.server.core.restore.RestoreRecovery;
import dev.federation.server.core.scheduling.Scheduler;
import dev.federation.server.core.scheduling.queue.SchedulingQueue;
import dev.federation.server.core.story.FragileSpec;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A workload that the server cannot handle affects no other workload. */
class SetAsideTest {

    private final Story story = new Story();
    private final ScriptedMember east = story.join("east", 4);
    private final List<SetAsideChange> changes = new ArrayList<>();
    private Predicate<WorkloadChange> unstorable = change -> false;

    /** While this class is on the stack, reading the spec that {@link #offerFragile} submits throws. */
    private Class<?> failIn = Void.class;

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
        failIn = Scheduler.class;
        story.turn(plane -> {
            offerFragile(plane, pod("bad", 1));
            story.offer(key("good"), false, pod("good", 4));
        });

        assertThat(changes)
                .singleElement()
                .satisfies(change -> assertThat(change.cause()).hasMessage("in Scheduler"));
        assertThat(story.where("bad")).isEqualTo("-");
        assertThat(story.where("good")).isEqualTo("east");
    }

    @Test
    void aStepThatThrowsOnAnAgentsReportCostsNeitherTheConnectionNorTheOtherReports() {
        story.turn(plane -> offerFragile(plane, pod("bad", 1)));
        story.submit("good", pod("good", 1));
        failIn = AgentMessageHandler.class;

        east.delta(
                List.of(),
                List.of(),
                east.progress("bad", Report.Start.BOUND, RunnableStatus.State.SUCCEEDED),
                east.progress("good", Report.Start.BOUND, RunnableStatus.State.SUCCEEDED));

        assertOnlyBadIsSetAside();
        assertThat(story.phase("good")).isEqualTo(Phase.SUCCEEDED);
    }

    @Test
    void aScanThatThrowsSetsAsideTheWorkloadThatItWasReadingAndGoesOn() {
        story.turn(plane -> offerFragile(plane, pod("bad", 1)));
        story.submit("good", pod("good", 1));
        failIn = RestoreRecovery.class;

        story.turn(plane -> assertThat(plane.recovery().holdings("east").all())
                .singleElement()
                .satisfies(holding -> assertThat(holding.id()).contains("good")));

        assertOnlyBadIsSetAside();
    }

    @ParameterizedTest(name = "the one that {0}")
    @ValueSource(strings = {"runs", "starves"})
    void aFailureInTheStarvationGuardIsNotBlamedOnTheWorkloadThatOvertakes(String role) {
        if (role.equals("runs")) {
            story.turn(plane -> offerFragile(plane, pod("bad", 2)));
            story.submit("large", pod("large", 4));
        } else {
            story.submit("first", pod("first", 2));
            story.turn(plane -> offerFragile(plane, pod("bad", 4)));
        }
        east.reports(role.equals("runs") ? "bad" : "first", Report.Start.BOUND, RunnableStatus.State.RUNNING);
        story.pass(Story.RESERVE_AFTER);
        failIn = StarvationGuard.class;

        assertThat(story.submit("small", pod("small", 1)).phase()).isEqualTo(Phase.PLACED);

        assertOnlyBadIsSetAside();
    }

    @Test
    void aWorkloadThatTheQueueCannotTakeIsSetAside() {
        failIn = SchedulingQueue.class;

        story.turn(plane -> {
            offerFragile(plane, pod("bad", 1));
            story.offer(key("good"), false, pod("good", 4));
        });

        assertOnlyBadIsSetAside();
        assertThat(story.where("good")).isEqualTo("east");
    }

    /** Past 32 sizes, the queue puts what waits into a group, and tries the first one's spec on behalf of all. */
    @Test
    void aFailureInALongQueueLosesNoneOfTheOtherWorkloadsThatWait() {
        IntStream.range(10, 42).forEach(cpus -> story.submit("p" + cpus, pod("p" + cpus, cpus)));
        story.turn(plane -> offerFragile(plane, pod("bad", 5)));
        story.submit("good", pod("good", 6));
        failIn = SchedulingQueue.class;

        story.join("west", 6);

        assertOnlyBadIsSetAside();
        assertThat(story.where("good")).isEqualTo("west");
        story.join("north", 10);
        assertThat(story.where("p10")).isEqualTo("north");
    }

    @Test
    void aRefusedCommitGoesOnWithoutTheWorkloadEvenIfItsNameWasDeletedAndUsedAgain() {
        story.submit("bad", pod("bad", 2));
        Workload stored = story.state("bad");
        east.received.clear();
        story.refusedRows.add(key("bad"));

        story.turn(plane -> {
            plane.workloads().delete(key("bad"), true);
            offerFragile(plane, pod("bad", 1));
            story.offer(key("good"), false, pod("good", 1));
        });

        assertThat(story.state("bad")).isEqualTo(stored);
        assertThat(east.received).as("the order of good").singleElement().isInstanceOf(ServerMessage.Run.class);
        assertThat(story.submit("large", pod("large", 2)).phase()).isEqualTo(Phase.PENDING);
        assertThat(story.submit("rest", pod("rest", 1)).phase()).isEqualTo(Phase.PLACED);
        assertThatThrownBy(() -> story.submit("bad", pod("bad", 1))).hasMessageContaining("is set aside");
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

    private void assertOnlyBadIsSetAside() {
        assertThat(changes).singleElement().satisfies(change -> {
            assertThat(change.key()).isEqualTo(key("bad"));
            assertThat(change.cause()).hasMessage("in " + failIn.getSimpleName());
        });
        assertThat(east.closedBecause).isNull();
    }

    private void offerFragile(ControlPlane plane, String document) {
        WorkloadSpec spec =
                FragileSpec.of(WorkloadSpecBuilder.of(Yaml.read("ci", document), Object::toString), () -> failIn);
        plane.workloads().submit(key("bad"), new UUID(1, 1), new Event.Submitted(spec, false, null), new byte[0]);
    }
}
