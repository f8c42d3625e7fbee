package dev.federation.server.http.access;

import dev.federation.api.wire.Protocol;
import dev.federation.server.http.limits.ConnectionLimiter;
import dev.federation.server.http.limits.FairSharePool;
import dev.federation.server.http.limits.RequestHeadSize;
import dev.federation.server.http.limits.Tenant;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.ops.settings.HeapBudget;
import dev.federation.server.ops.settings.LimitSettings;
import java.util.List;
import java.util.Map;
import org.springframework.core.annotation.Order;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import reactor.core.publisher.Mono;

/**
 * Limits the streams and requests that each tenant has open. It runs after Spring Security, which identifies the
 * caller.
 */
@Component
@Order(0)
final class TokenConcurrencyLimiter implements WebFilter {
    private static final PathPattern STREAMS =
            PathPatternParser.defaultInstance.parse("/api/v1/namespaces/*/workloads/*/{stream:wait|logs}");

    private final LimitSettings limits;
    private final FairSharePool streams;
    private final FairSharePool requests;

    TokenConcurrencyLimiter(LimitSettings limits) {
        this.limits = limits;
        streams = new FairSharePool(limits.budget().streams(), limits.streamsPerToken());
        requests = new FairSharePool(limits.budget().requests(), requestsPerToken());
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        String subject =
                RequestIdentity.in(exchange).map(RequestIdentity::subject).orElse(null);
        ServerHttpRequest request = exchange.getRequest();
        PathContainer path = request.getPath().pathWithinApplication();
        if (subject == null) {
            return chain.filter(exchange);
        }
        if (path.value().equals(Protocol.PATH)) {
            // An agent's connections have limits of their own, and take no slot.
            ConnectionLimiter.countedFor(subject, exchange);
            return chain.filter(exchange);
        }
        boolean stream =
                STREAMS.matches(path) || "true".equals(request.getQueryParams().getFirst("watch"));
        FairSharePool pool = stream ? streams : requests;
        Tenant tenant = Tenant.of(exchange);
        long slots = slots(request);
        FairSharePool.Holder full = pool.tryTake(tenant, slots).orElse(null);
        if (full == null) {
            ConnectionLimiter.countedFor(subject, exchange);
            return Mono.using(() -> pool, taken -> chain.filter(exchange), taken -> taken.giveBack(tenant, slots));
        }
        // The extender is never refused. If it gets no slot, its request counts toward its connection's memory.
        return TokenRateLimiter.isForExtender(request)
                ? chain.filter(exchange)
                : Mono.error(ApiProblem.tooMany(stream ? tooManyStreams(full) : tooManyRequests(full)));
    }

    /** A request with a very long URL or very many headers counts as several. */
    private static long slots(ServerHttpRequest request) {
        List<Map.Entry<String, String>> headers = request.getHeaders().headerSet().stream()
                .flatMap(header -> header.getValue().stream().map(value -> Map.entry(header.getKey(), value)))
                .toList();
        return 1 + RequestHeadSize.bytes(request.getURI().toString().length(), headers) / HeapBudget.BYTES_PER_REQUEST;
    }

    private long requestsPerToken() {
        return Math.max(1, limits.budget().requests() / 2);
    }

    private String tooManyStreams(FairSharePool.Holder full) {
        String setting = full.scope() == FairSharePool.Scope.TOKEN ? "streams-per-token" : "streams";
        return tooMany(full, limits.streamsPerToken(), streams.capacity(), "watches, waits and logs", setting);
    }

    private String tooManyRequests(FairSharePool.Holder full) {
        return tooMany(full, requestsPerToken(), requests.capacity(), "requests", "requests");
    }

    private static String tooMany(FairSharePool.Holder full, long perToken, long all, String what, String setting) {
        String count = switch (full.scope()) {
            case TOKEN -> Long.toString(perToken);
            case SERVER -> Long.toString(all);
            default -> "its share of the server's " + all;
        };
        return "%s has %s %s open, which is the limit (federation.limits.%s)"
                .formatted(full.describe(), count, what, setting);
    }
}
