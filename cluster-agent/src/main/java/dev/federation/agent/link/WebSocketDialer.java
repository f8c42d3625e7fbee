package dev.federation.agent.link;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.json.Json;
import dev.federation.api.net.Certificates;
import dev.federation.api.net.HttpProxy;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.MessageReader;
import dev.federation.api.wire.Protocol;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketClientHandshakeException;
import io.netty.resolver.DefaultAddressResolverGroup;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.netty.http.Http11SslContextSpec;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.client.WebsocketClientSpec;
import reactor.netty.http.websocket.WebsocketInbound;
import reactor.netty.tcp.SslProvider;
import reactor.netty.transport.ProxyProvider;

/** Dials the real server. */
public final class WebSocketDialer implements Dialer {
    private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(10);

    private final String address;
    private final Supplier<String> token;
    private final @Nullable Path caFile;
    private final @Nullable HttpProxy proxy;

    public WebSocketDialer(URI url, Supplier<String> token, @Nullable Path caFile, @Nullable HttpProxy proxy) {
        this.address = url.toString().replaceFirst("^http", "ws").replaceAll("/+$", "") + Protocol.PATH;
        this.token = token;
        this.caFile = caFile;
        this.proxy = proxy;
    }

    @Override
    public void dial(Listener listener) {
        String authorization = "Bearer " + token.get();
        client().headers(headers -> headers.set(HttpHeaderNames.AUTHORIZATION, authorization))
                .websocket(WebsocketClientSpec.builder()
                        .maxFramePayloadLength(Protocol.MAX_MESSAGE_BYTES)
                        .build())
                .uri(address)
                .handle((in, out) -> receiveFrames(in, listener))
                .subscribe(
                        nothing -> {},
                        error -> listener.closed(describe(error)),
                        () -> listener.closed("the server closed the connection"));
    }

    private HttpClient client() {
        HttpClient client = HttpClient.newConnection()
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) HANDSHAKE_TIMEOUT.toMillis())
                .responseTimeout(HANDSHAKE_TIMEOUT);
        Path trusted = caFile;
        if (trusted != null && address.startsWith("wss:")) {
            SslProvider.GenericSslContextSpec<?> tls =
                    Http11SslContextSpec.forClient().configure(builder -> builder.trustManager(trusted.toFile()));
            client = client.secure(spec -> spec.sslContext(tls));
        }
        HttpProxy via = proxy;
        // Behind a proxy, only the proxy may be able to resolve the server's name.
        return via == null
                ? client.resolver(DefaultAddressResolverGroup.INSTANCE)
                : client.proxy(spec -> tunnel(spec, via));
    }

    private static void tunnel(ProxyProvider.TypeSpec spec, HttpProxy via) {
        ProxyProvider.Builder tunnel =
                spec.type(ProxyProvider.Proxy.HTTP).host(via.host()).port(via.port());
        String user = via.user();
        if (user != null) {
            tunnel.username(user).password(name -> via.password());
        }
    }

    private static Mono<Void> receiveFrames(WebsocketInbound in, Listener listener) {
        in.withConnection(connection -> listener.opened(new ChannelSocket(connection.channel())));
        return in.aggregateFrames(Protocol.MAX_MESSAGE_BYTES)
                .receiveFrames()
                .ofType(TextWebSocketFrame.class)
                .doOnNext(frame -> listener.received(MessageReader.fromServer(frame.text())))
                .then();
    }

    private String describe(Throwable error) {
        if (error instanceof WebSocketClientHandshakeException refused && refused.response() != null) {
            int code = refused.response().status().code();
            return code == 401 || code == 403
                    ? "the server refused the token (HTTP " + code + "); it must be a live agent token"
                    : address + " answered HTTP " + code;
        }
        if (error instanceof MessageReader.Unreadable) {
            return String.valueOf(error.getMessage());
        }
        return "cannot reach " + address + (proxy == null ? "" : " through the proxy " + proxy) + ": "
                + Certificates.refusal(error, "FEDERATION_CA_FILE")
                        .orElseGet(() -> requireNonNullElse(
                                error.getMessage(), error.getClass().getSimpleName()));
    }

    /**
     * Holds the Netty channel itself, because Reactor's connection swaps it for a stub that throws once the peer has
     * left.
     */
    private record ChannelSocket(Channel channel) implements Socket {
        @Override
        public void send(AgentMessage message, Runnable written) {
            channel.writeAndFlush(new TextWebSocketFrame(Json.MAPPER.writeValueAsString(message)))
                    .addListener(write -> {
                        if (write.isSuccess()) {
                            written.run();
                        } else {
                            close();
                        }
                    });
        }

        /** Skips the closing handshake, which would never finish with a dead peer. */
        @Override
        public void close() {
            channel.close().addListener(closed -> {});
        }
    }
}
