package dev.federation.server.access;

import dev.federation.server.limits.Rates;
import dev.federation.server.limits.Seats;
import dev.federation.server.problem.ApiProblem;
import dev.federation.server.settings.LimitSettings;
import org.springframework.core.annotation.Order;
import org.springframework.http.server.PathContainer;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import reactor.core.publisher.Mono;

/** Limits each token's requests and open streams. It stands behind Spring Security, which says whose they are. */
@Component
@Order(0)
final class TokenLimits implements WebFilter {
    private static final String EVERYONE = "";
    private static final PathPattern STREAMS =
            PathPatternParser.defaultInstance.parse("/api/v1/namespaces/*/workloads/*/{stream:wait|logs}");

    /** On any status but 200, kube-scheduler writes the extender's URL, token included, into events. */
    private static final PathPattern EXTENDER = PathPatternParser.defaultInstance.parse("/api/v1/extender/filter");

    private final LimitSettings limits;
    private final Rates requests;
    private final Seats streamsOfToken;
    private final Seats allStreams;

    TokenLimits(LimitSettings limits) {
        this.limits = limits;
        requests = new Rates(limits.requestsPerSecond(), limits.requestsPerSecond());
        streamsOfToken = new Seats(limits.streamsPerToken());
        allStreams = new Seats(limits.streams());
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        String subject = Identified.in(exchange).map(Identified::subject).orElse(null);
        PathContainer path = exchange.getRequest().getPath().pathWithinApplication();
        if (subject == null || EXTENDER.matches(path)) {
            return chain.filter(exchange);
        }
        if (!requests.of(subject).tryTake(System.nanoTime())) {
            return Mono.error(ApiProblem.tooMany("this token has sent more than " + limits.requestsPerSecond()
                    + " requests a second, which is the limit (federation.limits.requests-per-second)"));
        }
        boolean stream = STREAMS.matches(path)
                || "true".equals(exchange.getRequest().getQueryParams().getFirst("watch"));
        return stream
                ? Mono.using(() -> open(subject), opened -> chain.filter(exchange), this::close)
                : chain.filter(exchange);
    }

    private String open(String subject) {
        if (!streamsOfToken.tryTake(subject)) {
            throw ApiProblem.tooMany("this token has " + limits.streamsPerToken()
                    + " watches, waits and logs open, which is the limit (federation.limits.streams-per-token)");
        }
        if (!allStreams.tryTake(EVERYONE)) {
            streamsOfToken.leave(subject);
            throw ApiProblem.tooMany("the server has " + limits.streams()
                    + " watches, waits and logs open, which is the limit (federation.limits.streams)");
        }
        return subject;
    }

    private void close(String subject) {
        streamsOfToken.leave(subject);
        allStreams.leave(EVERYONE);
    }
}
