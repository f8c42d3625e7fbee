package dev.federation.server.runtime.agents;

import dev.federation.api.json.Json;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.engine.OrderMessages;
import dev.federation.server.core.fleet.AgentLink;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.runtime.loop.ControlLoop;
import dev.federation.server.runtime.manifests.EncryptedManifests;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.web.reactive.socket.WebSocketMessage;
import org.springframework.web.reactive.socket.WebSocketSession;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import tools.jackson.databind.node.ObjectNode;

/**
 * Sends messages to one agent. Documents are fetched and messages written off the loop, so a slow agent slows only
 * itself.
 */
final class WebSocketAgentLink implements AgentLink {
    private static final Logger LOG = LoggerFactory.getLogger(WebSocketAgentLink.class);
    /** A new connection gets an order for every attempt in its cluster at once. Queued orders hold no documents. */
    private static final int MAX_BACKLOG = 250_000;

    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(1);

    /** The reason when it was not the server that ended the connection. */
    static final String LOST = "Its agent's connection was lost";

    private final String cluster;
    private final EncryptedManifests manifests;
    private final ControlLoop loop;
    /** Filled by the loop and by the request channel, one at a time. */
    private final Sinks.Many<Supplier<Optional<ServerMessage>>> backlog =
            Sinks.many().unicast().onBackpressureBuffer(new LinkedBlockingQueue<>(MAX_BACKLOG));

    private final Sinks.Many<byte[]> pings = Sinks.many().replay().latest();
    private final Sinks.Empty<Void> welcomed = Sinks.empty();
    private final CompletableFuture<String> closed = new CompletableFuture<>();

    WebSocketAgentLink(String cluster, EncryptedManifests manifests, ControlLoop loop) {
        this.cluster = cluster;
        this.manifests = manifests;
        this.loop = loop;
    }

    @Override
    public String cluster() {
        return cluster;
    }

    @Override
    public void send(ServerMessage message) {
        enqueue(() -> Optional.of(message));
        if (message instanceof ServerMessage.Welcome) {
            welcomed.tryEmitEmpty();
        }
    }

    /** If several pings come while the socket is blocked, only the last is answered, as RFC 6455 allows. */
    void pinged(byte[] payload) {
        pings.tryEmitNext(payload);
    }

    /** Completes once the loop has accepted this link as its cluster's connection. */
    Mono<Void> welcomed() {
        return welcomed.asMono();
    }

    /** Queues the workload's order. If the workload is deleted before the order is sent, the order is dropped. */
    @Override
    public void order(Workload workload) {
        enqueue(() -> {
            try {
                return OrderMessages.of(workload, cluster, order -> documents(workload, order));
            } catch (DataAccessException away) {
                throw away;
            } catch (RuntimeException | StackOverflowError e) {
                // To hang up would cost the cluster every connection, since each new one is sent this order again.
                loop.tell(plane -> plane.setAside().add(workload.id(), e))
                        .onErrorComplete()
                        .subscribe();
                return Optional.empty();
            }
        });
    }

    /**
     * If the database is unavailable, the connection is closed and the agent reconnects. If the row is damaged, only
     * this workload's order is dropped.
     */
    private Optional<List<ObjectNode>> documents(Workload workload, Order order) {
        try {
            return manifests.open(workload, order.revision(), order.spec()).map(manifest -> manifest.documents(order));
        } catch (DataAccessException away) {
            throw away;
        } catch (RuntimeException damaged) {
            LOG.atError()
                    .addKeyValue("namespace", workload.key().namespace())
                    .addKeyValue("workload", workload.key().name())
                    .addKeyValue("cluster", cluster)
                    .setCause(damaged)
                    .log(
                            "The stored manifest of {} cannot be read, so cluster {} is not told of it",
                            workload.key(),
                            cluster);
            return Optional.empty();
        }
    }

    @Override
    public void close(String reason) {
        if (closed.complete(reason)) {
            LOG.atInfo().addKeyValue("cluster", cluster).log("Cluster {} disconnected: {}", cluster, reason);
        }
    }

    String closedBecause() {
        return closed.getNow(LOST);
    }

    boolean isOpen() {
        return !closed.isDone();
    }

    /** Sends messages until the link is closed, and then sends the reason. */
    Mono<Void> write(WebSocketSession session) {
        Mono<String> reason = Mono.fromFuture(closed, true);
        Flux<ServerMessage> messages = backlog.asFlux()
                .hide()
                .publishOn(Schedulers.boundedElastic())
                .mapNotNull(message -> message.get().orElse(null))
                .onErrorResume(this::failed)
                .takeUntilOther(reason)
                .concatWith(reason.map(ServerMessage.Refused::new));
        Flux<WebSocketMessage> texts =
                messages.map(message -> session.textMessage(Json.MAPPER.writeValueAsString(message)));
        Flux<WebSocketMessage> pongs = pings.asFlux()
                .onBackpressureLatest()
                .takeUntilOther(reason)
                .map(payload -> session.pongMessage(buffers -> buffers.wrap(payload)));
        // Send one at a time. Given the whole Flux, the session would buffer 128 messages for a slow agent, and an
        // order may have megabytes.
        Mono<Void> sending = Flux.merge(1, texts, pongs)
                .concatMap(message -> session.send(Mono.just(message)), 0)
                .then();
        return Mono.firstWithSignal(
                sending.onErrorComplete(),
                reason.then(Mono.delay(CLOSE_TIMEOUT)).then());
    }

    private synchronized void enqueue(Supplier<Optional<ServerMessage>> message) {
        if (backlog.tryEmitNext(message) == Sinks.EmitResult.FAIL_OVERFLOW) {
            close("Its agent fell " + MAX_BACKLOG + " messages behind");
        }
    }

    private Mono<ServerMessage> failed(Throwable cause) {
        LOG.atWarn()
                .addKeyValue("cluster", cluster)
                .setCause(cause)
                .log("Cannot prepare an order for cluster {}", cluster);
        close("The server could not read a manifest from its database");
        return Mono.empty();
    }
}
