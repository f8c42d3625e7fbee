package dev.federation.server.http.access;

import dev.federation.api.wire.Protocol;
import dev.federation.server.http.limits.PacedResponse;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Ends an open read when its token is revoked or expires: with a 401 if nothing has been sent, and otherwise by
 * finishing the stream. A write is left to complete, so that its reply says what happened. An agent's WebSocket closes
 * itself.
 */
final class StreamCutoffFilter implements WebFilter {
    private final TokenService tokens;

    StreamCutoffFilter(TokenService tokens) {
        this.tokens = tokens;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        ServerHttpRequest request = exchange.getRequest();
        if (!request.getMethod().equals(HttpMethod.GET)
                || request.getPath().pathWithinApplication().value().equals(Protocol.PATH)) {
            return chain.filter(exchange);
        }
        return Caller.of(exchange.getPrincipal())
                .single()
                .flatMap(caller -> until(tokens.ended(caller).share(), exchange, chain));
    }

    private static Mono<Void> until(Mono<Void> ended, ServerWebExchange exchange, WebFilterChain chain) {
        Mono<Void> refusal = ended.then(Mono.defer(() -> exchange.getResponse().isCommitted()
                ? Mono.never()
                : Mono.error(AuthorizationHeader.unauthorized(
                        "the token was revoked or has expired", exchange.getRequest()))));
        ServerHttpResponse response = new EndingResponse(new PacedResponse(exchange.getResponse()), ended);
        // The refusal subscribes first, so that a stream which has sent nothing ends as a 401 and not as an empty 200.
        return Mono.firstWithSignal(
                refusal,
                Mono.defer(
                        () -> chain.filter(exchange.mutate().response(response).build())));
    }

    private static final class EndingResponse extends ServerHttpResponseDecorator {
        private final Mono<Void> ended;

        EndingResponse(ServerHttpResponse response, Mono<Void> ended) {
            super(response);
            this.ended = ended;
        }

        @Override
        public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
            return super.writeWith(body instanceof Mono ? body : Flux.from(body).takeUntilOther(ended));
        }

        @Override
        public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
            return super.writeAndFlushWith(Flux.from(body).takeUntilOther(ended));
        }
    }
}
