package dev.federation.server.http.limits;

import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.NettyDataBufferFactory;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerResponse;

/**
 * Asks a stream for its next buffer only when the socket has taken the last. Left to itself, Reactor Netty would hold
 * about a hundred for each client that has stopped reading.
 */
public final class PacedResponse extends ServerHttpResponseDecorator {
    public PacedResponse(ServerHttpResponse response) {
        super(response);
    }

    /** Nothing is sent before the first buffer, so a stream that fails at once can still be answered as a problem. */
    @Override
    public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
        HttpServerResponse socket = getNativeResponse(getDelegate());
        return Flux.from(body)
                .<DataBuffer>concatMap(part -> part, 0)
                .concatMap(buffer -> headers(socket).then(send(socket, buffer)), 0)
                .then();
    }

    private Mono<Void> headers(HttpServerResponse socket) {
        return isCommitted()
                ? Mono.empty()
                : setComplete().then(Mono.defer(() -> socket.sendHeaders().then()));
    }

    /**
     * Sends a Flux, since Reactor Netty would take a Mono for the whole body, and drop it once the headers are sent.
     */
    private static Mono<Void> send(HttpServerResponse socket, DataBuffer buffer) {
        return Mono.defer(() ->
                socket.send(Flux.just(NettyDataBufferFactory.toByteBuf(buffer))).then());
    }
}
