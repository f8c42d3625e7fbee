package dev.federation.server.core.workload;

import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.withImage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import org.junit.jupiter.api.Test;

/** What a pipeline's cancellation may do to a service. */
class KeepingServicesTest {
    private static final String WEB = deployment("web", 2, 1);

    private final Story story = new Story();
    private final ScriptedMember a = story.join("a", 8);

    @Test
    void aFirstRevisionWithNoReadyPodIsStopped() {
        story.submit("web", WEB);

        cancelKeepingItServing();

        assertThat(a.last()).isInstanceOf(ServerMessage.Remove.class);
    }

    @Test
    void anUpdateThatIsRollingOutGoesBack() {
        update();

        cancelKeepingItServing();

        assertThat(story.revisions("web")).isEqualTo("a@1");
        assertThat(a.received(ServerMessage.Remove.class)).isEmpty();
    }

    @Test
    void anUpdateThatHasJustRolledOutStays() {
        update();
        a.completes("web");

        assertThatThrownBy(this::cancelKeepingItServing).hasMessageContaining("it serves");

        assertThat(story.view("web").done()).isTrue();
    }

    private void update() {
        story.submit("web", WEB);
        a.completes("web");
        story.submit("web", withImage(WEB, "next"));
    }

    private void cancelKeepingItServing() {
        story.turn(
                plane -> plane.serviceGuard().requireToKeepServing(Story.key("web"), new Event.Cancelled(null, "ci")));
        story.cancel("web", null);
    }
}
