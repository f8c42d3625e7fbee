package dev.federation.server.feature.monitoring;

import dev.federation.server.ops.settings.ServerPort;
import dev.federation.server.runtime.loop.ControlLoop;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.core.env.Environment;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Has the loop update the gauges before each scrape. If the loop does not answer in time, the scrape gets the last
 * reading, and {@code federation_turn_age_seconds} says how old that is.
 */
@Component
final class GaugeRefreshFilter implements WebFilter {
    private static final Duration REFRESH_TIMEOUT = Duration.ofSeconds(2);

    private final ControlLoop loop;
    private final QueueMeters queue;
    private final FleetMeters fleet;
    private final ServiceMeters services;
    private final NamespaceMeters namespaces;
    private final SetAsideMeter setAside;
    private final Environment environment;
    /** Allows one refresh at a time, so that they do not fill a stalled loop's inbox. */
    private final AtomicBoolean reading = new AtomicBoolean();

    GaugeRefreshFilter(
            ControlLoop loop,
            QueueMeters queue,
            FleetMeters fleet,
            ServiceMeters services,
            NamespaceMeters namespaces,
            SetAsideMeter setAside,
            Environment environment) {
        this.loop = loop;
        this.queue = queue;
        this.fleet = fleet;
        this.services = services;
        this.namespaces = namespaces;
        this.setAside = setAside;
        this.environment = environment;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        if (!isScrape(exchange.getRequest()) || reading.getAndSet(true)) {
            return chain.filter(exchange);
        }
        CompletableFuture<Void> read = loop.tell(plane -> {
                    queue.read(plane.workloads().counts(), Instant.now());
                    setAside.read(plane.setAside().count());
                    fleet.read(plane.registry().metrics());
                    services.read(plane.workloads().counts(), plane.evictions().isFailoverPaused());
                    namespaces.read(plane.namespaces().all());
                })
                .doFinally(signal -> reading.set(false))
                .toFuture();
        return Mono.fromFuture(read, true)
                .timeout(REFRESH_TIMEOUT)
                .onErrorComplete()
                .then(Mono.defer(() -> chain.filter(exchange)));
    }

    private boolean isScrape(ServerHttpRequest request) {
        return request.getPath().value().endsWith("/prometheus")
                && ServerPort.MANAGEMENT.accepted(request.getLocalAddress(), environment);
    }
}
