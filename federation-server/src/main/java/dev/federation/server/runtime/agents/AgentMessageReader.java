package dev.federation.server.runtime.agents;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.federation.api.facts.Fact;
import dev.federation.api.json.Json;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.MessageReader;
import dev.federation.server.core.engine.AgentMessageHandler;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.http.limits.RateLimiter;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.ops.settings.LimitSettings;
import dev.federation.server.runtime.loop.ControlLoop;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.websocketx.CorruptedWebSocketFrameException;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.web.reactive.socket.WebSocketMessage;
import org.springframework.web.reactive.socket.WebSocketSession;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.channel.AbortedException;
import tools.jackson.core.JacksonException;

/** Reads one agent's messages. It parses them and builds snapshots outside the loop, and hands them over in order. */
final class AgentMessageReader {
    private static final Logger LOG = LoggerFactory.getLogger(AgentMessageReader.class);
    /** Past this many uncommitted messages the socket is not read, and the agent merges its changes instead. */
    private static final int MAX_IN_FLIGHT = 32;

    /** A longer message is committed before the next is parsed. */
    private static final int LONG_MESSAGE = 256 << 10;
    /** A shorter message counts as this size, so that the limit on bytes also limits the number of messages. */
    private static final int LEAST_COST_BYTES = 4 << 10;

    private static final Duration HELLO_WITHIN = Duration.ofSeconds(30);

    private static final Duration KEEP_ALIVE_EVERY = Duration.ofSeconds(1);

    /**
     * After this many parts, a snapshot goes to the back of the build queue, so that an endless one starves no other.
     */
    static final int PARTS_PER_POSITION = 64;

    private final WebSocketAgentLink link;
    private final SnapshotBuildQueue buildQueue;
    private final ControlLoop loop;
    private final AgentRequestChannel requests;
    private final RateLimiter byteRate;
    private final LimitSettings limits;
    private volatile boolean greeted;
    private ClusterModel snapshot = new ClusterModel();
    private int nextChunk;
    private long queuePosition;

    AgentMessageReader(
            WebSocketAgentLink link,
            ControlLoop loop,
            AgentRequestChannel requests,
            SnapshotBuildQueue buildQueue,
            RateLimiter byteRate,
            LimitSettings limits) {
        this.buildQueue = buildQueue;
        this.byteRate = byteRate;
        this.limits = limits;
        this.link = link;
        this.loop = loop;
        this.requests = requests;
    }

    /** Reads until the agent hangs up. To stop earlier would close the socket before the agent has been told why. */
    Mono<Void> read(WebSocketSession session) {
        Mono<Void> helloTimeout = Mono.delay(HELLO_WITHIN)
                .filter(tick -> !greeted)
                .doOnNext(tick -> link.close("Its agent sent no Hello"))
                .then(Mono.never());
        return session.receive()
                .map(this::textOf)
                .publishOn(Schedulers.boundedElastic(), 2)
                .concatMap(this::paced, 0)
                .flatMap(Function.identity(), MAX_IN_FLIGHT)
                .then()
                .onErrorResume(this::fail)
                .doOnSuccess(nothing -> link.close(WebSocketAgentLink.LOST))
                .or(helloTimeout);
    }

    /** The text of a text frame. Other frames are handled here, before their buffer is released, and give empty. */
    private Optional<String> textOf(WebSocketMessage frame) {
        if (frame.getType() == WebSocketMessage.Type.TEXT) {
            return Optional.of(frame.getPayloadAsText());
        }
        if (frame.getType() == WebSocketMessage.Type.BINARY) {
            link.close("Its agent sent a binary frame, and the protocol has only text");
        } else if (frame.getType() == WebSocketMessage.Type.PING) {
            byte[] payload = new byte[frame.getPayload().readableByteCount()];
            frame.getPayload().read(payload);
            link.pinged(payload);
        }
        return Optional.empty();
    }

    /**
     * Emits the work that may go on while the next message is read. Completes when the rate limit allows that message.
     */
    private Flux<Mono<Void>> paced(Optional<String> frame) {
        if (!link.isOpen()) {
            return Flux.empty();
        }
        int length = frame.map(String::length).orElse(0);
        Duration debt = byteRate.take(Math.max(length, LEAST_COST_BYTES), System.nanoTime());
        boolean queued = nextChunk > 0 && length > LEAST_COST_BYTES;
        Mono<Void> dispatching = frame.map(text -> dispatch(text, queued)).orElse(Mono.empty());
        Flux<Mono<Void>> work =
                queued || length > LONG_MESSAGE ? dispatching.thenMany(Flux.empty()) : Flux.just(dispatching);
        return debt.isZero() ? work : work.concatWith(Mono.delay(debt).then(Mono.empty()));
    }

    private Mono<Void> dispatch(String text, boolean queued) {
        Supplier<Mono<Void>> work = () -> link.isOpen() ? route(text) : Mono.empty();
        Mono<Void> dispatching = queued
                ? Mono.firstWithSignal(buildQueue.submit(queuePosition, work), keepAlive())
                        .flatMap(Function.identity())
                : Mono.defer(work);
        return dispatching.onErrorResume(this::fail);
    }

    /**
     * Stands in for the agent's heartbeats while a part waits to be built. The socket is not read meanwhile, so either
     * side would take the connection for dead.
     */
    private <T> Mono<T> keepAlive() {
        return Mono.delay(KEEP_ALIVE_EVERY)
                .then(loop.tell(plane -> plane.agents().heartbeat(link, new AgentMessage.Heartbeat(null))))
                .repeat()
                .then(Mono.never());
    }

    private Mono<Void> fail(Throwable cause) {
        link.close(describe(cause));
        return Mono.empty();
    }

    private Mono<Void> route(String text) {
        AgentMessage message = greeted
                ? requireNonNull(Json.MAPPER.readValue(text, AgentMessage.class))
                : MessageReader.firstFromAgent(text);
        if (greeted == message instanceof AgentMessage.Hello) {
            throw new IllegalArgumentException("Hello comes first, and once");
        }
        greeted = true;
        if (message instanceof AgentMessage.Answer answer) {
            return requests.answered(link, AgentMessageSanitizer.of(answer));
        }
        Consumer<AgentMessageHandler> work = toLoopWork(message);
        return loop.tell(plane -> work.accept(plane.agents()));
    }

    private Consumer<AgentMessageHandler> toLoopWork(AgentMessage message) {
        if (message instanceof AgentMessage.Hello hello) {
            AgentMessage.Hello clean = AgentMessageSanitizer.of(hello);
            return agents -> agents.hello(link, clean);
        }
        if (message instanceof AgentMessage.Delta delta) {
            AgentMessage.Delta clean = AgentMessageSanitizer.of(delta, Instant.now());
            return agents -> {
                agents.requireRoom(link, clean.changed(), limits.snapshotMemoryBytes());
                agents.delta(link, clean);
            };
        }
        if (message instanceof AgentMessage.Heartbeat heartbeat) {
            AgentMessage.Heartbeat clean = AgentMessageSanitizer.of(heartbeat);
            return agents -> agents.heartbeat(link, clean);
        }
        return add((AgentMessage.SnapshotChunk) message);
    }

    private Consumer<AgentMessageHandler> add(AgentMessage.SnapshotChunk chunk) {
        if (chunk.index() == 0) {
            snapshot = new ClusterModel();
        } else if (chunk.index() != nextChunk) {
            throw new IllegalArgumentException(
                    "part " + chunk.index() + " of a snapshot came in place of part " + nextChunk);
        }
        if (chunk.index() % PARTS_PER_POSITION == 0) {
            queuePosition = buildQueue.nextPosition();
        }
        for (Fact fact : chunk.facts()) {
            requireRoom(List.of(fact));
            snapshot.put(fact);
        }
        requireRoom(List.of());
        nextChunk = chunk.last() ? 0 : chunk.index() + 1;
        if (!chunk.last()) {
            return agents -> agents.heard(link);
        }
        ClusterModel whole = snapshot;
        snapshot = new ClusterModel();
        LOG.atInfo()
                .addKeyValue("cluster", link.cluster())
                .log(
                        "Cluster {} sent a snapshot of {} nodes",
                        link.cluster(),
                        whole.nodes().count());
        return agents -> agents.snapshot(link, whole);
    }

    private void requireRoom(List<Fact> coming) {
        snapshot.excess(coming, limits.snapshotMemoryBytes()).ifPresent(excess -> {
            snapshot = new ClusterModel();
            throw ApiProblem.tooLarge("Its snapshot " + excess);
        });
    }

    private String describe(Throwable cause) {
        if (cause instanceof TooLongFrameException
                || (cause instanceof CorruptedWebSocketFrameException frame
                        && frame.closeStatus().equals(WebSocketCloseStatus.MESSAGE_TOO_BIG))) {
            return "Its agent sent a message above the limit of " + limits.agentMessageBytes()
                    + " bytes (federation.limits.agent-message)";
        }
        if (cause instanceof ApiProblem problem) {
            return problem.detail();
        }
        if (cause instanceof IOException || cause instanceof AbortedException) {
            return WebSocketAgentLink.LOST;
        }
        String detail = cause instanceof JacksonException json ? json.getOriginalMessage() : cause.getMessage();
        return "Its agent sent a message that cannot be used: "
                + AgentMessageSanitizer.line(requireNonNullElse(detail, "a field is missing"));
    }
}
