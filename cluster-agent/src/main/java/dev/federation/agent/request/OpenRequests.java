package dev.federation.agent.request;

import static java.util.Objects.requireNonNull;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.logs.AttemptLogReader;
import dev.federation.agent.logs.LogReaderFactory;
import dev.federation.agent.loop.AgentLoop;
import dev.federation.agent.reconcile.ClusterReconciler;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.Protocol;
import dev.federation.api.wire.ServerMessage;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The server's requests that are open on the present connection. Used only on the loop. */
public final class OpenRequests implements AutoCloseable {
    private final BiConsumer<Long, AgentReply> replies;
    private final Supplier<ClusterReconciler> attempts;
    private final KeptnWatches keptn;
    private final LogReaderFactory logReaders;
    private final Map<Long, AttemptLogReader> logs = new HashMap<>();
    /** By request id, the task that cancels the request. */
    private final Map<Long, Runnable> open = new HashMap<>();

    private int connection;

    public OpenRequests(
            AgentLoop loop,
            KubeApi kubeApi,
            Predicate<String> allowedNamespace,
            Supplier<ClusterReconciler> attempts,
            BiConsumer<Long, AgentReply> replies) {
        this.replies = replies;
        this.attempts = attempts;
        this.keptn = new KeptnWatches(loop, kubeApi, allowedNamespace);
        this.logReaders = new LogReaderFactory(
                loop, kubeApi, allowedNamespace, () -> attempts.get().cache());
    }

    public void receive(ServerMessage message) {
        if (message instanceof ServerMessage.Ask ask) {
            cancel(ask.id());
            start(ask.id(), ask.request());
        } else if (message instanceof ServerMessage.Cancel cancel) {
            cancel(cancel.id());
        } else if (message instanceof ServerMessage.More more) {
            Optional.ofNullable(logs.get(more.id())).ifPresent(AttemptLogReader::more);
        } else if (message instanceof ServerMessage.Conclude conclude) {
            Optional.ofNullable(logs.get(conclude.id())).ifPresent(AttemptLogReader::conclude);
        }
    }

    public void discovered(KubeApi.Discovery discovery) {
        keptn.discovered(discovery);
    }

    /** Ends every request. The server repeats those that it still wants on the next connection. */
    @Override
    public void close() {
        keptn.close();
        logs.values().forEach(AttemptLogReader::close);
        logs.clear();
        open.clear();
        connection++;
    }

    private void start(long id, AgentRequest request) {
        Consumer<AgentReply> asker = reply -> replies.accept(id, reply);
        if (open.size() >= Protocol.MAX_OPEN_REQUESTS) {
            asker.accept(new AgentReply.Unavailable("its agent has " + open.size() + " requests open already"));
        } else if (request instanceof AgentRequest.WatchKeptn watch) {
            open.put(id, keptn.follow(watch, asker));
        } else if (request instanceof AgentRequest.FollowLogs follow) {
            logs.put(id, logReaders.follow(follow, asker));
            open.put(id, () -> requireNonNull(logs.remove(id)).close());
        } else if (request instanceof AgentRequest.Survey survey) {
            attempts.get().survey(survey, whileOpen(id, asker));
        } else if (request instanceof AgentRequest.RemoveStrays strays) {
            attempts.get().removeStrays(strays, whileOpen(id, asker));
        }
    }

    /**
     * For work that cannot be cancelled. Drops its reply once the request is closed, since a later one may reuse the
     * id.
     */
    private Consumer<AgentReply> whileOpen(long id, Consumer<AgentReply> asker) {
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
