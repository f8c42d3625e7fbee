package dev.federation.server.delegation;

import static java.util.Objects.requireNonNull;

import dev.federation.api.wire.Protocol;
import dev.federation.server.access.Caller;
import dev.federation.server.access.Tokens;
import dev.federation.server.loop.Loop;
import dev.federation.server.openapi.Described;
import dev.federation.server.workload.Manifests;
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

/** Where agents dial in. */
@RestController
final class AgentRoute {
    private final WebSocketService webSockets = new HandshakeWebSocketService(new ReactorNettyRequestUpgradeStrategy(
            () -> WebsocketServerSpec.builder().maxFramePayloadLength(Protocol.MAX_MESSAGE_BYTES)));
    private final Loop loop;
    private final Tokens tokens;
    private final Manifests manifests;
    private final OpenLinks links;
    private final SideChannel side;
    private volatile boolean shuttingDown;

    AgentRoute(Loop loop, Tokens tokens, Manifests manifests, OpenLinks links, SideChannel side) {
        this.loop = loop;
        this.tokens = tokens;
        this.manifests = manifests;
        this.links = links;
        this.side = side;
    }

    @GetMapping(Protocol.PATH)
    @Described(id = "connectAgent", summary = "Open an agent's WebSocket", replies = "101: The stream is open")
    Mono<Void> connect(@AuthenticationPrincipal Caller agent, ServerWebExchange exchange) {
        return webSockets.handleRequest(exchange, session -> {
            SocketLink link = new SocketLink(requireNonNull(agent.cluster()), manifests);
            links.add(link);
            Mono<Void> revocation = tokens.ended(agent)
                    .doOnSuccess(nothing -> link.close("Its agent's token was revoked, or has expired"));
            return Mono.firstWithSignal(
                            link.write(session),
                            new Inbound(link, loop, side).read(session),
                            link.welcomed().then(side.serve(link)),
                            revocation.then(Mono.never()))
                    .doFinally(signal -> closed(link));
        });
    }

    @EventListener(ContextClosedEvent.class)
    void shutDown() {
        shuttingDown = true;
        links.closeAll("The server is shutting down");
    }

    /** A server that is leaving says nothing about its members: their silence is its own doing. */
    private void closed(SocketLink link) {
        links.remove(link);
        if (!shuttingDown) {
            // If the loop cannot be told, it has forgotten every link anyway, or will find this one silent.
            loop.tell(plane -> plane.agents().closed(link, link.closedBecause()))
                    .onErrorComplete()
                    .subscribe();
        }
    }
}
