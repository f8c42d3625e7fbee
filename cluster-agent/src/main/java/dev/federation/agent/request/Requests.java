package dev.federation.agent.request;

import static java.util.Objects.requireNonNull;

import dev.federation.agent.delegation.Attempts;
import dev.federation.agent.log.AttemptLogs;
import dev.federation.agent.log.LogSource;
import dev.federation.agent.loop.Loop;
import dev.federation.agent.member.Member;
import dev.federation.api.wire.Protocol;
import dev.federation.api.wire.Reply;
import dev.federation.api.wire.Request;
import dev.federation.api.wire.ServerMessage;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The requests that are open on this connection. It belongs to the loop. */
public final class Requests implements AutoCloseable {
    private final BiConsumer<Long, Reply> replies;
    private final Supplier<Attempts> attempts;
    private final KeptnWatches keptn;
    private final LogSource logSource;
    private final Map<Long, AttemptLogs> logs = new HashMap<>();
    /** What stops each. */
    private final Map<Long, Runnable> open = new HashMap<>();

    private int connection;

    public Requests(
            Loop loop,
            Member member,
            Predicate<String> allowedNamespace,
            Supplier<Attempts> attempts,
            BiConsumer<Long, Reply> replies) {
        this.replies = replies;
        this.attempts = attempts;
        this.keptn = new KeptnWatches(loop, member, allowedNamespace);
        this.logSource = new LogSource(
                loop, member, allowedNamespace, () -> attempts.get().inventory());
    }

    public void receive(ServerMessage message) {
        if (message instanceof ServerMessage.Ask ask) {
            cancel(ask.id());
            start(ask.id(), ask.request());
        } else if (message instanceof ServerMessage.Cancel cancel) {
            cancel(cancel.id());
        } else if (message instanceof ServerMessage.More more) {
            Optional.ofNullable(logs.get(more.id())).ifPresent(AttemptLogs::more);
        } else if (message instanceof ServerMessage.Conclude conclude) {
            Optional.ofNullable(logs.get(conclude.id())).ifPresent(AttemptLogs::conclude);
        }
    }

    public void discovered(Member.Discovery discovery) {
        keptn.discovered(discovery);
    }

    /** Ends every request. The next connection brings those that are still wanted. */
    @Override
    public void close() {
        keptn.close();
        logs.values().forEach(AttemptLogs::close);
        logs.clear();
        open.clear();
        connection++;
    }

    private void start(long id, Request request) {
        Consumer<Reply> asker = reply -> replies.accept(id, reply);
        if (open.size() >= Protocol.MAX_OPEN_REQUESTS) {
            asker.accept(new Reply.Unavailable("its agent has " + open.size() + " requests open already"));
        } else if (request instanceof Request.WatchKeptn watch) {
            open.put(id, keptn.follow(watch, asker));
        } else if (request instanceof Request.FollowLogs follow) {
            logs.put(id, logSource.follow(follow, asker));
            open.put(id, () -> requireNonNull(logs.remove(id)).close());
        } else if (request instanceof Request.Survey survey) {
            attempts.get().survey(survey, whileOpen(id, asker));
        } else if (request instanceof Request.RemoveStrays strays) {
            attempts.get().removeStrays(strays, whileOpen(id, asker));
        }
    }

    /** For work that cannot be stopped. Its reply must not pass for that to a later request with the same id. */
    private Consumer<Reply> whileOpen(long id, Consumer<Reply> asker) {
        AtomicBoolean cancelled = new AtomicBoolean();
        open.put(id, () -> cancelled.set(true));
        int askedOn = connection;
        return reply -> {
            if (askedOn == connection && !cancelled.get()) {
                asker.accept(reply);
            }
        };
    }

    private void cancel(long id) {
        Runnable stop = open.remove(id);
        if (stop != null) {
            stop.run();
        }
    }
}
