package dev.federation.server.runtime.standby;

import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.runtime.lease.Lease;
import dev.federation.server.store.migration.StateMigration;
import java.time.Duration;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Refuses the requests that reach a server which is not active. The next connection may be forwarded. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE)
final class StandbyFilter implements WebFilter {
    private static final Duration WAIT_FOR_MIGRATION = Duration.ofSeconds(5);

    private final Lease lease;
    private final StandbyForwarder forwarder;
    private final StateMigration migration;

    StandbyFilter(Lease lease, StandbyForwarder forwarder, StateMigration migration) {
        this.lease = lease;
        this.forwarder = forwarder;
        this.migration = migration;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        if (exchange.getRequest().getPath().value().startsWith("/actuator/")) {
            return chain.filter(exchange);
        }
        if (!lease.isHeld()) {
            return Mono.error(forwarder.refusal(exchange.getRequest()).withHeader(HttpHeaders.CONNECTION, "close"));
        }
        return migration.finished().isDone()
                ? chain.filter(exchange)
                : migrated().then(Mono.defer(() -> filter(exchange, chain)));
    }

    /** A server that has taken over from an older release cannot read the workloads until it has rewritten them. */
    private Mono<Void> migrated() {
        return Mono.fromFuture(migration.finished(), true)
                .publishOn(Schedulers.parallel())
                .timeout(
                        WAIT_FOR_MIGRATION,
                        Mono.error(() -> ApiProblem.unavailable(
                                "the server is rewriting its stored workloads after an upgrade; try again shortly")));
    }
}
