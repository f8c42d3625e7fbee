package dev.federation.agent.request;

import dev.federation.agent.loop.Loop;
import dev.federation.agent.member.Member;
import dev.federation.api.wire.Protocol;
import dev.federation.api.wire.Reply;
import dev.federation.api.wire.Request;
import dev.federation.api.wire.ServerMessage;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The requests that are open on this connection. It belongs to the loop. */
public final class Requests implements AutoCloseable {
    private final BiConsumer<Long, Reply> replies;
    private final KeptnWatches keptn;
    /** What stops each. */
    private final Map<Long, Runnable> open = new HashMap<>();

    public Requests(Loop loop, Member member, Predicate<String> allowedNamespace, BiConsumer<Long, Reply> replies) {
        this.replies = replies;
        this.keptn = new KeptnWatches(loop, member, allowedNamespace);
    }

    public void receive(ServerMessage message) {
        if (message instanceof ServerMessage.Ask ask) {
            cancel(ask.id());
            start(ask.id(), ask.request());
        } else if (message instanceof ServerMessage.Cancel cancel) {
            cancel(cancel.id());
        }
    }

    public void discovered(Member.Discovery discovery) {
        keptn.discovered(discovery);
    }

    /** Ends every request. The next connection brings those that are still wanted. */
    @Override
    public void close() {
        keptn.close();
        open.clear();
    }

    private void start(long id, Request request) {
        Consumer<Reply> asker = reply -> replies.accept(id, reply);
        if (open.size() >= Protocol.MAX_OPEN_REQUESTS) {
            asker.accept(new Reply.Unavailable("its agent has " + open.size() + " requests open already"));
        } else if (request instanceof Request.WatchKeptn watch) {
            open.put(id, keptn.follow(watch, asker));
        }
    }

    private void cancel(long id) {
        Runnable stop = open.remove(id);
        if (stop != null) {
            stop.run();
        }
    }
}
