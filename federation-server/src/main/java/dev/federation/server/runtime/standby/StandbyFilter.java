package dev.federation.server.runtime.standby;

import dev.federation.server.runtime.lease.Lease;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Refuses the requests that reach a server which is not active. The next connection may be forwarded. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE)
final class StandbyFilter implements WebFilter {
    private final Lease lease;
    private final StandbyForwarder forwarder;

    StandbyFilter(Lease lease, StandbyForwarder forwarder) {
        this.lease = lease;
        this.forwarder = forwarder;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return lease.isHeld() || exchange.getRequest().getPath().value().startsWith("/actuator/")
                ? chain.filter(exchange)
                : Mono.error(forwarder.refusal(exchange.getRequest()).withHeader(HttpHeaders.CONNECTION, "close"));
    }
}
