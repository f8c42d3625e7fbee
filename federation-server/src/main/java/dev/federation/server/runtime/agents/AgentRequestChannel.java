package dev.federation.server.runtime.agents;

import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.fleet.AgentLink;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import org.springframework.stereotype.Component;
import reactor.core.Disposable;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Asks agents for things that decide no placement, such as logs and surveys. Requests and replies share the agent's
 * socket, but never pass through the loop and are not stored. All state belongs to one thread.
 */
@Component
public final class AgentRequestChannel {
    /** An agent has only one reply in flight. Any others are the server's own {@link AgentReply.Unavailable}. */
    private static final int MAX_UNTAKEN = 4;

    private final Scheduler thread = Schedulers.single();
    private final Map<String, ClusterRequests> clusters = new HashMap<>();

    /**
     * Emits replies until the subscriber cancels. The request is sent again on each new connection, and {@link
     * AgentReply.Unavailable} is emitted while there is none. The subscriber must not block, and must keep up or drop
     * replies.
     */
    public Flux<AgentReply> ask(String cluster, AgentRequest request) {
        return Flux.create(
                sink -> {
                    ClusterRequests.PendingRequest pending =
                            new ClusterRequests.PendingRequest(request, sink::next, null);
                    post(cluster, requests -> requests.add(pending));
                    sink.onDispose(() -> post(cluster, requests -> requests.remove(pending)));
                },
                FluxSink.OverflowStrategy.ERROR);
    }

    /**
     * For a request of which no reply may be lost. Each reply is emitted once {@code taker} has completed for it, and
     * only then does the agent send the next. The Flux waits for a connection, and completes when that connection ends,
     * so that the caller can ask again from where it has got to.
     *
     * @param concluded completes when the agent is to be sent {@link ServerMessage.Conclude}
     */
    public Flux<AgentReply> pull(
            String cluster, AgentRequest request, Mono<Void> concluded, Function<AgentReply, Mono<Void>> taker) {
        return Flux.defer(() -> {
            Sinks.Many<AgentReply> replies =
                    Sinks.many().unicast().onBackpressureBuffer(new ArrayBlockingQueue<>(MAX_UNTAKEN));
            ClusterRequests.PendingRequest pending = new ClusterRequests.PendingRequest(
                    request,
                    reply -> {
                        if (replies.tryEmitNext(reply).isFailure()) {
                            replies.tryEmitError(Exceptions.failWithOverflow("its agent sent replies unasked"));
                        }
                    },
                    replies::tryEmitComplete);
            post(cluster, requests -> requests.add(pending));
            Disposable concluding = concluded
                    .doOnSuccess(nothing -> post(cluster, requests -> requests.conclude(pending)))
                    .subscribe();
            return replies.asFlux()
                    .concatMap(reply -> taker.apply(reply).thenReturn(reply), 0)
                    .doOnNext(reply -> {
                        if (!(reply instanceof AgentReply.Unavailable)) {
                            post(cluster, requests -> requests.more(pending));
                        }
                    })
                    .doFinally(signal -> {
                        concluding.dispose();
                        post(cluster, requests -> requests.remove(pending));
                    });
        });
    }

    /** Sends the cluster's requests on this link, which the loop has welcomed, until the subscriber cancels. */
    public Mono<Void> serve(AgentLink link) {
        return Mono.create(sink -> {
            post(link.cluster(), requests -> requests.connected(link));
            sink.onDispose(() -> post(link.cluster(), requests -> requests.disconnected(link)));
        });
    }

    /** Completes once the caller has the answer, so that an agent which sends too much slows only its own socket. */
    public Mono<Void> answered(AgentLink link, AgentMessage.Answer answer) {
        return Mono.<Void>fromRunnable(() -> with(link.cluster(), requests -> requests.answered(link, answer)))
                .subscribeOn(thread);
    }

    private void post(String cluster, Consumer<ClusterRequests> work) {
        thread.schedule(() -> with(cluster, work));
    }

    private void with(String cluster, Consumer<ClusterRequests> work) {
        ClusterRequests requests = clusters.computeIfAbsent(cluster, unused -> new ClusterRequests());
        work.accept(requests);
        if (requests.isIdle()) {
            clusters.remove(cluster);
        }
    }
}
