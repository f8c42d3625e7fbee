package dev.federation.server.core.restore;

import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.Fact;
import dev.federation.api.rest.Phase;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Nothing tells the server that its database was put back, except the numbers that its agents have heard. */
class NoticingRestoresTest {
    private final Story story = new Story();
    private ScriptedMember a = story.join("a", 4);
    private ScriptedMember b = story.join("b", 1);

    @Test
    void anAgentHearsOfACommitWithItsOrderAndSoStopsAnOlderRevision() {
        story.submit("web", deployment("web", 1, 2));
        Runnable restore = story.backUp();
        story.submit("web", deployment("web", 1, 3));

        restore.run();
        connectBoth();

        assertThat(story.view("web").reason()).isEqualTo("Restored");
        assertThat(a.received(ServerMessage.Run.class)).isEmpty();
    }

    @Test
    void noAmountOfLaterCommitsAndRestartsHidesARestore() {
        Runnable restore = backUpAQueuedJobThatThenRunsInB();
        restore.run();
        for (int i = 0; i < 20; i++) {
            story.agree("other" + i, "", 1);
        }
        story.load(Duration.ofSeconds(1), false);

        connectBoth();

        assertThat(story.view("j").reason()).isEqualTo("Restored");
    }

    @Test
    void aClusterThatMissedTheLostCommitsGetsNothingBeforeTheOneThatHeardThem() {
        backUpAQueuedJobThatThenRunsInB().run();

        a = story.connect("a", TestFacts.nodes(16));
        story.pass(Duration.ofSeconds(5));
        assertThat(a.received).singleElement().isInstanceOf(ServerMessage.Welcome.class);
        b = story.connect("b", TestFacts.nodes(16));

        assertThat(story.view("j").reason()).isEqualTo("Restored");
        assertThat(a.received(ServerMessage.Run.class)).isEmpty();
        assertThat(a.last()).isInstanceOf(ServerMessage.OrdersComplete.class);
    }

    @Test
    void anOrdinaryRestartGoesOnAsSoonAsItsMembersAreBack() {
        story.submit("j", job("j", 1, 8));
        story.load(Duration.ofMinutes(1), false);

        connectBoth();

        assertThat(story.phase("j")).isEqualTo(Phase.PLACED);
    }

    @Test
    void aDeadMemberDelaysTheOthersBrieflyAndNotAtAllOnceItIsLost() {
        story.submit("j", job("j", 1, 8));
        story.load(Duration.ofMinutes(1), false);
        a = story.connect("a", TestFacts.nodes(16));
        story.pass(RestoreDetector.WAIT_FOR_MEMBERS);
        assertThat(a.received(ServerMessage.Run.class)).hasSize(1);

        story.pass(Story.LOST_AFTER);
        story.load(Duration.ZERO, false);

        assertThat(story.connect("a", TestFacts.nodes(16)).received(ServerMessage.OrdersComplete.class))
                .hasSize(1);
    }

    @Test
    void aClusterDropsTheOrdersThatItGotBeforeALateMemberShowedTheRestore() {
        backUpAQueuedJobThatThenRunsInB().run();
        a = story.connect("a", TestFacts.nodes(16));
        story.pass(RestoreDetector.WAIT_FOR_MEMBERS);
        ServerMessage forget = new ServerMessage.Forget(a.delegation("j").attempt());

        b = story.connect("b", TestFacts.nodes(16));

        assertThat(story.view("j").reason()).isEqualTo("Restored");
        assertThat(a.last()).isEqualTo(forget);
        resume("j");
        assertThat(a.last()).isInstanceOf(ServerMessage.Run.class);
    }

    @Test
    void oneRestoreIsNoticedOnceAndTheNextAgain() {
        story.submit("j", job("j", 1, 64));
        Runnable first = story.backUp();
        story.pass(Story.STALE_AFTER.plusSeconds(1));
        first.run();
        a = story.connect("a", TestFacts.nodes(4));
        resume("j");
        story.load(Duration.ofSeconds(1), false);

        connectBoth();
        assertThat(story.view("j").reason()).isNotEqualTo("Restored");

        Runnable second = story.backUp();
        story.pass(Story.STALE_AFTER.plusSeconds(1));
        second.run();
        connectBoth();
        assertThat(story.view("j").reason()).isEqualTo("Restored");
    }

    @Test
    void workThatIsNewSinceTheRestoreIsNotHeld() {
        backUpAQueuedJobThatThenRunsInB().run();
        story.submit("new", job("new", 1, 1));

        connectBoth();

        assertThat(story.view("j").reason()).isEqualTo("Restored");
        assertThat(story.phase("new")).isEqualTo(Phase.PLACED);
    }

    @Test
    void aDumpThatLostNothingIsNoRestoreOnceEveryMemberSaysSo() {
        loadADumpWithAQueuedJob();

        connectBoth();

        assertThat(story.phase("j")).isEqualTo(Phase.PLACED);
    }

    @Test
    void aDumpIsARestoreIfAMemberStaysAway() {
        loadADumpWithAQueuedJob();

        a = story.connect("a", TestFacts.nodes(16));
        story.pass(RestoreDetector.WAIT_FOR_MEMBERS);

        assertThat(story.view("j").reason()).isEqualTo("Restored");
    }

    @Test
    void aDumpIsARestoreIfAnAgentKnowsNoNumber() {
        loadADumpWithAQueuedJob();
        story.lastCommits.remove("b");

        connectBoth();

        assertThat(story.view("j").reason()).isEqualTo("Restored");
    }

    @Test
    void theServerItselfMissesTheCommitsThatAReplicaLacks() {
        story.submit("j", job("j", 1, 8));
        Runnable promote = story.backUp();
        story.pass(Story.STALE_AFTER.plusSeconds(1));
        long last = story.lastCommits.get("a");

        promote.run();
        story.turn(plane -> plane.recovery().loaded(last));

        assertThat(story.view("j").reason()).isEqualTo("Restored");
    }

    private Runnable backUpAQueuedJobThatThenRunsInB() {
        story.submit("j", job("j", 1, 8));
        Runnable restore = story.backUp();
        b.add(TestFacts.nodes(16).toArray(Fact[]::new));
        assertThat(story.where("j")).isEqualTo("b");
        return restore;
    }

    private void loadADumpWithAQueuedJob() {
        story.submit("j", job("j", 1, 8));
        story.backUp().run();
        story.turn(plane -> plane.recovery().suspectRestore());
    }

    private void connectBoth() {
        a = story.connect("a", TestFacts.nodes(16));
        b = story.connect("b", TestFacts.nodes(1));
    }

    private void resume(String name) {
        assertThat(story.view(name).reason()).isEqualTo("Restored");
        story.turn(plane -> plane.recovery().resume(Story.key(name), "token 1"));
    }
}
