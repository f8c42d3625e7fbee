package dev.federation.server.core.placement;

import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.rest.CheckType;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A namespace's {@code clusterSelector} bounds all of its work. */
class NamespaceClustersTest {
    private static final String IN_PROD = "clusterSelector: {matchLabels: {env: prod}}";
    private final Story story = new Story();
    private final ScriptedMember dev = story.join("dev", 8);
    private final ScriptedMember prod = story.join("prod", 8);
    private final ScriptedMember test = story.join("test", 8);

    @BeforeEach
    void label() {
        List.of("dev", "prod", "test").forEach(name -> story.register(name, Map.of("env", name), List.of(), false));
    }

    @Test
    void aPlacementCannotNameAClusterOutsideTheSelectorUntilThatIsWidened() {
        story.confine("ci", "env!=prod");
        story.restart(Duration.ZERO, false);
        story.connect("prod", TestFacts.nodes(8));

        assertThat(story.submit("sneak", job("sneak", 1, 1), placement(IN_PROD)).message())
                .contains("prod: Labels do not match the clusterSelector of namespace ci, env");
        story.submit("other/build", job("build", 1, 1), placement(IN_PROD));
        assertThat(story.where("other/build")).isEqualTo("prod");

        story.confine("ci", "");

        assertThat(story.where("sneak")).isEqualTo("prod");
    }

    @Test
    void duplicatesAndSharesStayInsideTheSelectorAndAreDoneThere() {
        story.confine("ci", "env!=prod");

        story.submit("copies", deployment("copies", 1, 1), placement("replicas: Duplicated"));
        story.submit("shares", deployment("shares", 6, 1), placement("replicas: Divided"));

        assertThat(story.shares("copies")).isEqualTo("dev=1 test=1");
        assertThat(story.shares("shares")).isEqualTo("dev=3 test=3");
        assertThat(story.state("copies").queue().why()).isNull();
    }

    @Test
    void neitherAFailoverNorADrainLeavesTheSelector() {
        story.confine("ci", "env=dev");
        story.submit("web", deployment("web", 1, 1));
        dev.completes("web");

        story.drain("dev");
        story.silence(dev);
        story.pass(Story.LOST_AFTER.plusMinutes(1));

        assertThat(story.revisions("web")).isEqualTo("dev@1");
        story.confine("ci", "env in (dev,test)");
        assertThat(story.revisions("web")).isEqualTo("dev@1 test@1");
        assertThat(prod.received(ServerMessage.Run.class)).isEmpty();
    }

    @Test
    void aCandidateMustBeInsideTheSelectorAndLosesOnceItIsOutside() {
        story.confine("ci", "env!=prod");
        story.submit("race", job("race", 1, 1), placement("candidates: 3"));
        assertThat(prod.received(ServerMessage.Reserve.class)).isEmpty();

        story.confine("ci", "env=test");
        dev.reservation("race", Report.Room.RESERVED, null);
        test.reservation("race", Report.Room.RESERVED, null);

        assertThat(dev.received(ServerMessage.Allow.class)).isEmpty();
        assertThat(test.received(ServerMessage.Allow.class)).hasSize(1);
    }

    @Test
    void workThatWaitsForItsPermitDoesNotGoWhereItWasHeldOnceThatIsOutside() {
        story.define("sign-off", CheckType.EXTERNAL, true, "");
        story.submit("build", job("build", 1, 1), placement(IN_PROD));

        story.confine("ci", "env!=prod");
        story.answer("build", "sign-off", 1, CheckOutcome.PASSED);

        assertThat(prod.received(ServerMessage.Run.class)).isEmpty();
        assertThat(story.view("build").message()).contains("clusterSelector of namespace ci");
    }

    @Test
    void whatRunsOutsideTheSelectorStaysButGetsNoUpdateOrRerun() {
        story.submit("web", deployment("web", 1, 1), placement(IN_PROD));
        story.submit("build", job("build", 1, 1), placement(IN_PROD));
        prod.completes("web");
        prod.completes("build");
        story.storeLogs("build");

        story.confine("ci", "env!=prod");
        prod.received.clear();
        story.submit("web", deployment("web", 2, 1), placement(IN_PROD));
        story.rerun("build", job("build", 1, 1), placement(IN_PROD));

        assertThat(story.revisions("web")).isEqualTo("prod@1");
        assertThat(story.view("web").message()).contains("clusterSelector of namespace ci");
        assertThat(prod.received(ServerMessage.Run.class)).isEmpty();
    }

    @Test
    void theNextRevisionOfADuplicateLeavesAClusterOutsideTheSelector() {
        story.submit("web", deployment("web", 1, 1), placement("replicas: Duplicated, rollout: {maxConcurrent: 3}"));
        List.of(dev, prod, test).forEach(member -> member.completes("web"));

        story.confine("ci", "env!=prod");
        story.submit("web", deployment("web", 2, 1));
        List.of(dev, test).forEach(member -> member.completes("web"));

        assertThat(prod.last()).isInstanceOf(ServerMessage.Remove.class);
    }
}
