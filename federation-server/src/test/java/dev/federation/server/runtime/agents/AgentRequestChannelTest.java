package dev.federation.server.runtime.agents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.Protocol;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.support.RecordingLink;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;

class AgentRequestChannelTest {
    private static final AgentRequest REQUEST = new AgentRequest.WatchKeptn("shop", "a");
    private static final AgentReply REPLY = new AgentReply.KeptnStatus("Succeeded");
    private static final AgentReply NOT_CONNECTED = new AgentReply.Unavailable("its agent is not connected");

    private final AgentRequestChannel channel = new AgentRequestChannel();
    private final RecordingLink east = new RecordingLink("east");
    private final List<AgentReply> heard = new CopyOnWriteArrayList<>();

    @Test
    void aRequestIsMadeOnEveryConnectionUntilItIsCancelled() {
        Disposable subscription = channel.ask("east", REQUEST).subscribe(heard::add);
        channel.serve(east).subscribe().dispose();
        RecordingLink again = new RecordingLink("east");
        channel.serve(again).subscribe();
        answer(again, 1);
        subscription.dispose();
        answer(again, 1);

        assertThat(heard).containsExactly(NOT_CONNECTED, NOT_CONNECTED, REPLY);
        assertThat(east.sent).containsExactly(new ServerMessage.Ask(1, REQUEST));
        assertThat(again.sent).containsExactly(new ServerMessage.Ask(1, REQUEST), new ServerMessage.Cancel(1));
    }

    @Test
    void onlyTheConnectionThatWasAskedCanAnswer() {
        RecordingLink ousted = new RecordingLink("east");
        RecordingLink west = new RecordingLink("west");
        Disposable old = channel.serve(ousted).subscribe();
        channel.serve(west).subscribe();
        channel.ask("east", REQUEST).subscribe(heard::add);
        channel.serve(east).subscribe();
        old.dispose();

        answer(west, 1);
        answer(ousted, 1);
        answer(new RecordingLink("east"), 1);
        answer(east, 2);
        assertThat(heard).isEmpty();
        assertThat(west.sent).isEmpty();

        answer(east, 1);
        assertThat(heard).containsExactly(REPLY);
    }

    @Test
    void aRequestBeyondTheLimitSaysSoAndWaitsForItsTurn() {
        channel.serve(east).subscribe();
        List<Disposable> earlier = Stream.generate(
                        () -> channel.ask("east", REQUEST).subscribe())
                .limit(Protocol.MAX_OPEN_REQUESTS)
                .toList();
        channel.ask("east", REQUEST).subscribe(heard::add);
        long id = Protocol.MAX_OPEN_REQUESTS + 1;
        answer(east, id);
        assertThat(heard).singleElement().asString().contains("the limit");
        assertThat(east.sent).hasSize(Protocol.MAX_OPEN_REQUESTS);

        earlier.get(0).dispose();
        answer(east, id);
        assertThat(east.sent).endsWith(new ServerMessage.Cancel(1), new ServerMessage.Ask(id, REQUEST));
        assertThat(heard).endsWith(REPLY);
    }

    @Test
    void aReplyIsCleaned() {
        assertThat(AgentMessageSanitizer.of(new AgentMessage.Answer(1, new AgentReply.Unavailable("a\0\nb")))
                        .reply())
                .isEqualTo(new AgentReply.Unavailable("a b"));
    }

    /** Returns once the channel has handled this answer, and all earlier calls. */
    private void answer(RecordingLink link, long id) {
        channel.answered(link, new AgentMessage.Answer(id, REPLY)).block();
    }
}
