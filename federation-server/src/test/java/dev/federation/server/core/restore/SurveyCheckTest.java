package dev.federation.server.core.restore;

import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.MarkedObject;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.core.workload.RestoringTest;
import dev.federation.server.support.TestFacts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** An agent that knows no commit's number, so that only its cluster's objects can give a restore away. */
class SurveyCheckTest {
    private static final AttemptId UNHEARD_OF = new AttemptId(new UUID(9, 9), 1);
    private static final ObjectRef JOB = new ObjectRef("batch/v1", "Job", "other");

    private final Story story = new Story();
    private ScriptedMember a = story.join("a", 4);

    @Test
    void ordersWaitForTheSurveyAndThenTellOfAllThatHappenedMeanwhile() {
        story.submit("web", deployment("web", 1, 1));
        story.submit("old", deployment("old", 1, 1));
        story.submit("queued", job("queued", 1, 8));
        restartBoth();
        story.delete("old", false);
        story.pass(Duration.ofSeconds(5));
        assertThat(a.received).singleElement().isInstanceOf(ServerMessage.Welcome.class);

        assertThat(givesARestoreAway(objectsOf("web", 1))).isFalse();
        assertThat(a.received)
                .extracting(message -> message.getClass().getSimpleName())
                .containsExactlyInAnyOrder("Welcome", "Run", "Remove", "OrdersComplete");

        story.restart(Duration.ZERO, false);
        story.connect("a", TestFacts.nodes(16));
        assertThat(story.where("queued")).isEqualTo("a");
    }

    @Test
    void aLaterRevisionIsNotRolledBack() {
        story.submit("web", deployment("web", 1, 1));
        restartBoth();

        assertThat(givesARestoreAway(changed(objectsOf("web", 1)))).isTrue();
        assertThat(story.view("web").reason()).isEqualTo("Restored");
        assertThat(a.received(ServerMessage.Run.class)).isEmpty();
    }

    @Test
    void aQueuedJobThatHasStartedSinceIsNotPlacedAgain() {
        story.submit("j", job("j", 1, 8));
        restartBoth();

        assertThat(givesARestoreAway(objectsOf("j", 1))).isTrue();
        story.restart(Duration.ZERO, false);
        assertThat(story.connect("a", TestFacts.nodes(16)).received(ServerMessage.Run.class))
                .isEmpty();
    }

    @Test
    void aCandidateHasNoObjectsUnlessItHasWonSince() {
        story.submit("j", job("j", 1, 1), placement("candidates: 2"));
        restartBoth();

        assertThat(givesARestoreAway(objectsOf("j", 1))).isTrue();
    }

    @Test
    void theRevisionBeforeAnUpdateThatIsOnItsWayIsExplained() {
        story.submit("web", deployment("web", 1, 1), configMap("c", "x"));
        a.reports("web", Report.Start.BOUND, RunnableStatus.State.AVAILABLE);
        List<MarkedObject> first = objectsOf("web", 1);
        story.submit("web", deployment("web", 2, 1));
        restartBoth();

        assertThat(givesARestoreAway(first)).isFalse();
        assertThat(a.delegation("web").revision()).isEqualTo(2);
    }

    @Test
    void objectsThatNormallyOutliveAWorkloadShowNoRestoreButItsJobDoes() {
        story.submit("queued", job("queued", 1, 8));
        restartBoth();
        assertThat(givesARestoreAway(List.of(
                        new MarkedObject("ci", new ObjectRef("v1", "PersistentVolumeClaim", "c"), "1", UNHEARD_OF, "d"),
                        new MarkedObject("ci", new ObjectRef("v1", "ConfigMap", "shared"), "2", UNHEARD_OF, "d"),
                        new MarkedObject("ci", new ObjectRef("v1", "Pod", "orphan"), "3", UNHEARD_OF, ""))))
                .isFalse();
        restartBoth();
        assertThat(givesARestoreAway(List.of(new MarkedObject("ci", JOB, "4", UNHEARD_OF, "d"))))
                .isTrue();
    }

    @Test
    void unexplainedObjectsInASecondMemberDoNotHoldAgainWhatWasResumed() {
        story.submit("web", deployment("web", 1, 1));
        restartBoth();
        List<MarkedObject> later = List.of(new MarkedObject("ci", JOB, "4", UNHEARD_OF, "d"));
        givesARestoreAway(later);
        story.turn(plane -> plane.recovery().resume(Story.key("web"), "token 1"));

        story.join("b", 1);
        story.turn(plane -> plane.recovery().checkForRestore("b", later, ids -> Map.of()));
        assertThat(story.state("web").isOnHold()).isFalse();
    }

    @Test
    void anAgentIsToldNoNumberBeforeItsSurveyAndIsNotKeptWaitingForEver() {
        story.submit("web", deployment("web", 1, 1));
        restartBoth();

        story.pass(RestoreDetector.WAIT_FOR_SURVEY.minusSeconds(1));
        assertThat(story.lastCommits).isEmpty();
        story.pass(Duration.ofSeconds(1));

        assertThat(a.received(ServerMessage.Run.class)).hasSize(1);
    }

    private void restartBoth() {
        story.load(Duration.ofHours(1), false);
        story.lastCommits.clear();
        a = story.connect("a", TestFacts.nodes(4));
    }

    private boolean givesARestoreAway(List<MarkedObject> objects) {
        AtomicBoolean given = new AtomicBoolean();
        story.turn(plane -> {
            plane.recovery().checkForRestore("a", objects, ids -> Map.of());
            given.set(plane.recovery().anyOnHold());
        });
        return given.get();
    }

    private List<MarkedObject> objectsOf(String name, int attempt) {
        return RestoringTest.objectsOf(story.state(name), attempt);
    }

    private static List<MarkedObject> changed(List<MarkedObject> objects) {
        return objects.stream()
                .map(object -> new MarkedObject("ci", object.ref(), object.uid(), object.attempt(), "later"))
                .toList();
    }
}
