package dev.federation.server.http.audit;

import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import reactor.core.publisher.Mono;

/**
 * Audits requests. It runs before Spring Security, so that it also sees what is refused there. A new route that is not
 * a read is audited unless it is listed here.
 */
@Component
@Order(AuditFilter.BEFORE_SECURITY)
final class AuditFilter implements WebFilter {
    static final int BEFORE_SECURITY = -200;

    private static final Set<HttpMethod> READS = Set.of(HttpMethod.GET, HttpMethod.HEAD, HttpMethod.OPTIONS);

    /** These routes take a POST, but change nothing. */
    private static final List<PathPattern> READ_ONLY_POSTS = List.of(
            PathPatternParser.defaultInstance.parse("/api/v1/namespaces/*/explain"),
            PathPatternParser.defaultInstance.parse("/api/v1/setup/diff"),
            PathPatternParser.defaultInstance.parse("/api/v1/extender/filter"));

    private final AuditTrail trail;

    AuditFilter(AuditTrail trail) {
        this.trail = trail;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        AuditedRequest request = new AuditedRequest(exchange);
        ServerHttpResponse response = exchange.getResponse();
        if (changesNothing(exchange.getRequest())) {
            response.beforeCommit(() -> Mono.fromRunnable(() -> {
                if (status(response) == HttpStatus.FORBIDDEN.value()) {
                    request.notDone(status(response)).ifPresent(trail::writeSoon);
                }
            }));
            return chain.filter(exchange);
        }
        AtomicBoolean settled = new AtomicBoolean();
        response.beforeCommit(
                () -> Mono.defer(() -> settled.getAndSet(true) ? Mono.empty() : record(request, response)));
        return chain.filter(exchange)
                .doOnCancel(() -> {
                    if (!settled.getAndSet(true)) {
                        request.abandoned().ifPresent(trail::writeSoon);
                    }
                })
                .contextWrite(context -> context.put(AuditedRequest.class, request));
    }

    /** A change that did not go through the loop has its entry written before it is acknowledged. */
    private Mono<Void> record(AuditedRequest request, ServerHttpResponse response) {
        if (status(response) >= HttpStatus.BAD_REQUEST.value()) {
            request.notDone(status(response)).ifPresent(trail::writeSoon);
            return Mono.empty();
        }
        return Mono.when(request.done(createdName(response)).stream()
                .map(trail::writeNow)
                .toList());
    }

    private static boolean changesNothing(ServerHttpRequest request) {
        return READS.contains(request.getMethod())
                || READ_ONLY_POSTS.stream()
                        .anyMatch(path -> path.matches(request.getPath().pathWithinApplication()));
    }

    private static int status(ServerHttpResponse response) {
        HttpStatusCode status = response.getStatusCode();
        return (status == null ? HttpStatus.OK : status).value();
    }

    private static @Nullable String createdName(ServerHttpResponse response) {
        String location = response.getHeaders().getFirst(HttpHeaders.LOCATION);
        return location == null ? null : location.substring(location.lastIndexOf('/') + 1);
    }
}
