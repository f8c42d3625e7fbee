package dev.federation.server.runtime.agents;

import static java.util.Objects.requireNonNull;

import dev.federation.api.wire.Protocol;
import dev.federation.server.http.access.Caller;
import dev.federation.server.http.access.TokenService;
import dev.federation.server.http.limits.KeyedRateLimiter;
import dev.federation.server.http.limits.KeyedSemaphore;
import dev.federation.server.http.openapi.ApiOperation;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.ops.settings.LimitSettings;
import dev.federation.server.runtime.loop.ControlLoop;
import dev.federation.server.runtime.manifests.EncryptedManifests;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.socket.server.WebSocketService;
import org.springframework.web.reactive.socket.server.support.HandshakeWebSocketService;
import org.springframework.web.reactive.socket.server.upgrade.ReactorNettyRequestUpgradeStrategy;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.WebsocketServerSpec;

/** Accepts the agents' WebSockets. */
@RestController
final class AgentRoute {
    private static final int MAX_SOCKETS_PER_CLUSTER = 8;
    private static final int DIALS_PER_SECOND = 2;
    private static final int DIALS_AT_ONCE = 60;

    private final KeyedRateLimiter dials = new KeyedRateLimiter(DIALS_PER_SECOND, DIALS_AT_ONCE);
    private final KeyedSemaphore sockets = new KeyedSemaphore(MAX_SOCKETS_PER_CLUSTER);
    /** Limits bytes a second. It is kept by cluster, so that reconnecting does not reset it. */
    private final KeyedRateLimiter byteRates;

    private final LimitSettings limits;
    private final WebSocketService webSockets;
    private final ControlLoop loop;
    private final TokenService tokens;
    private final EncryptedManifests manifests;
    private final OpenAgentLinks links;
    private final AgentRequestChannel requests;
    private final SnapshotBuildQueue buildQueue;
    private volatile boolean shuttingDown;

    AgentRoute(
            ControlLoop loop,
            TokenService tokens,
            EncryptedManifests manifests,
            OpenAgentLinks links,
            AgentRequestChannel requests,
            SnapshotBuildQueue buildQueue,
            LimitSettings limits) {
        this.buildQueue = buildQueue;
        this.limits = limits;
        byteRates = new KeyedRateLimiter(limits.agentBytesPerSecond(), limits.agentBytesPerSecond());
        // Left to Reactor Netty, pings would be answered at any pace, and into a socket that nobody reads.
        webSockets =
                new HandshakeWebSocketService(new ReactorNettyRequestUpgradeStrategy(() -> WebsocketServerSpec.builder()
                        .maxFramePayloadLength((int) limits.agentMessageBytes())
                        .handlePing(true)));
        this.loop = loop;
        this.tokens = tokens;
        this.manifests = manifests;
        this.links = links;
        this.requests = requests;
    }

    @GetMapping(Protocol.PATH)
    @ApiOperation(id = "connectAgent", summary = "Open an agent's WebSocket", replies = "101: The stream is open")
    Mono<Void> connect(@AuthenticationPrincipal Caller agent, ServerWebExchange exchange) {
        String cluster = requireNonNull(agent.cluster());
        if (!dials.of(cluster).tryTake(System.nanoTime())) {
            throw ApiProblem.tooMany("the agents of " + cluster + " connect more than " + DIALS_PER_SECOND
                    + " times a second, which is the limit");
        }
        return webSockets.handleRequest(exchange, session -> {
            WebSocketAgentLink link = new WebSocketAgentLink(cluster, manifests, loop);
            if (!sockets.tryAcquire(cluster)) {
                link.close("Its agents have " + MAX_SOCKETS_PER_CLUSTER + " connections open, which is the limit");
                return link.write(session);
            }
            links.add(link);
            Mono<Void> revocation = tokens.ended(agent)
                    .doOnSuccess(nothing -> link.close("Its agent's token was revoked, or has expired"));
            return Mono.firstWithSignal(
                            link.write(session),
                            new AgentMessageReader(link, loop, requests, buildQueue, byteRates.of(cluster), limits)
                                    .read(session),
                            link.welcomed().then(requests.serve(link)),
                            revocation.then(Mono.never()))
                    .doFinally(signal -> closed(link));
        });
    }

    @EventListener(ContextClosedEvent.class)
    void shutDown() {
        shuttingDown = true;
        links.closeAll("The server is shutting down");
    }

    /** Tells the loop that the link has closed, unless the server is shutting down, which is no fault of the member. */
    private void closed(WebSocketAgentLink link) {
        links.remove(link);
        sockets.release(link.cluster());
        if (!shuttingDown) {
            // If the loop cannot be told, it has either dropped all its links or will notice this one's silence.
            String why = link.closedBecause();
            loop.tell(
                            why.equals(WebSocketAgentLink.LOST)
                                    ? plane -> plane.agents().dropped(link, why)
                                    : plane -> plane.agents().closed(link, why))
                    .onErrorComplete()
                    .subscribe();
        }
    }
}
