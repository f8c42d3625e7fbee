package dev.federation.lab.e2e.agent;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.json.Json;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.Protocol;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.ServerMessage;
import io.netty.handler.ssl.SslContext;
import java.net.URI;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.WebsocketServerSpec;
import reactor.netty.http.websocket.WebsocketInbound;
import reactor.netty.http.websocket.WebsocketOutbound;

/** The server's end of the protocol. It orders what the test says, and notes each breach of the stream's rules. */
final class ScriptedServer implements AutoCloseable {
    static final String TOKEN = "secret";

    final String federationId = UUID.randomUUID().toString();
    final List<AgentMessage> messages = new CopyOnWriteArrayList<>();
    final List<Report> reports = new CopyOnWriteArrayList<>();
    final List<String> breaches = new CopyOnWriteArrayList<>();
    final Map<Fact.Key, Fact> facts = new ConcurrentHashMap<>();
    final AtomicInteger snapshots = new AtomicInteger();
    final AtomicInteger refusals = new AtomicInteger();

    private final Map<AttemptId, ServerMessage> orders = new LinkedHashMap<>();
    private final Set<String> everBound = new HashSet<>();
    private final String scheme;
    private final DisposableServer server;
    private Sinks.Many<ServerMessage> current;
    private long sequence;

    ScriptedServer() {
        this(null);
    }

    /** Speaks plain HTTP if the context is null. */
    ScriptedServer(SslContext tls) {
        scheme = tls == null ? "http" : "https";
        HttpServer http =
                tls == null ? HttpServer.create() : HttpServer.create().secure(spec -> spec.sslContext(tls));
        WebsocketServerSpec frames = WebsocketServerSpec.builder()
                .maxFramePayloadLength(Protocol.MAX_MESSAGE_BYTES)
                .build();
        server = http.host("127.0.0.1")
                .port(0)
                .route(routes -> routes.get(Protocol.PATH, (request, response) -> {
                    if (("Bearer " + TOKEN).equals(request.requestHeaders().get("Authorization"))) {
                        return response.sendWebsocket(this::converse, frames);
                    }
                    refusals.incrementAndGet();
                    return response.status(401).send();
                }))
                .bindNow();
    }

    URI url() {
        return URI.create(scheme + "://127.0.0.1:" + server.port());
    }

    /** Sends the order, and states it again on every later connection. */
    synchronized void order(AttemptId attempt, ServerMessage order) {
        orders.put(attempt, order);
        reports.removeIf(report -> report.attempt().equals(attempt));
        send(order);
    }

    synchronized void send(ServerMessage message) {
        if (current != null) {
            current.tryEmitNext(message);
        }
    }

    synchronized void hangUp() {
        current.tryEmitComplete();
    }

    @Override
    public void close() {
        server.disposeNow();
    }

    private Mono<Void> converse(WebsocketInbound in, WebsocketOutbound out) {
        Sinks.Many<ServerMessage> replies = Sinks.many().unicast().onBackpressureBuffer();
        return Mono.firstWithSignal(
                in.aggregateFrames(Protocol.MAX_MESSAGE_BYTES)
                        .receive()
                        .asString()
                        .doOnNext(text -> receive(Json.MAPPER.readValue(text, AgentMessage.class), replies))
                        .then(),
                out.sendString(replies.asFlux().map(Json.MAPPER::writeValueAsString))
                        .then());
    }

    private synchronized void receive(AgentMessage message, Sinks.Many<ServerMessage> replies) {
        if (message instanceof AgentMessage.Hello) {
            current = replies;
            reports.clear();
            send(new ServerMessage.Welcome(federationId, "east", Duration.ofMillis(500)));
            orders.values().forEach(this::send);
            send(new ServerMessage.OrdersComplete());
        } else if (replies != current) {
            return;
        } else if (message instanceof AgentMessage.Heartbeat) {
            send(new ServerMessage.HeartbeatAck());
        } else if (message instanceof AgentMessage.SnapshotChunk chunk) {
            if (chunk.index() == 0) {
                facts.clear();
                reports.clear();
                sequence = 0;
            }
            chunk.facts().forEach(this::learn);
            snapshots.addAndGet(chunk.last() ? 1 : 0);
        } else if (message instanceof AgentMessage.Delta delta) {
            apply(delta);
        }
        messages.add(message);
    }

    private void apply(AgentMessage.Delta delta) {
        if (delta.sequence() != ++sequence) {
            breaches.add("delta " + delta.sequence() + " came in place of " + sequence);
        }
        delta.changed().forEach(this::learn);
        delta.removed().forEach(facts::remove);
        for (Report report : delta.reports()) {
            if (report instanceof Report.Progress progress) {
                progress.runnables().stream()
                        .flatMap(runnable -> runnable.pods().stream())
                        .filter(pod -> pod.node() != null && pod.phase().matches("Pending|Running"))
                        .filter(pod -> !everBound.contains(pod.name()))
                        .forEach(pod -> breaches.add(pod.name() + " was reported as bound before its fact came"));
            }
            reports.add(report);
        }
    }

    private void learn(Fact fact) {
        facts.put(fact.key(), fact);
        if (fact instanceof PodFact pod && pod.owner() != null) {
            everBound.add(pod.id().substring(pod.id().indexOf('/') + 1));
        }
    }
}
