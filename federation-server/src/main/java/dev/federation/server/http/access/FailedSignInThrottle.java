package dev.federation.server.http.access;

import dev.federation.server.http.limits.ConnectionLimiter;
import dev.federation.server.http.limits.KeyedRateLimiter;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.ops.settings.LimitSettings;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Slows down an address that sends many requests without a valid token. It acts only on requests that have failed
 * already, so valid tokens from the same address are not affected.
 */
@Component
@Order(FailedSignInThrottle.BEFORE_SECURITY)
final class FailedSignInThrottle implements WebFilter {
    static final int BEFORE_SECURITY = -150;
    private static final Duration DELAY = Duration.ofMillis(500);

    /** A request with no token guesses nothing, so an address may send this many times more of those. */
    private static final int WITHOUT_TOKEN_FACTOR = 5;

    /** A delayed reply holds memory. Past this many, replies go at once and their connections are closed. */
    private static final int MAX_DELAYED = 32;

    private final KeyedRateLimiter wrongTokens;
    private final KeyedRateLimiter missingTokens;
    private final Semaphore delayed = new Semaphore(MAX_DELAYED);

    FailedSignInThrottle(LimitSettings limits) {
        wrongTokens = new KeyedRateLimiter(1, limits.authFailures());
        missingTokens = new KeyedRateLimiter(WITHOUT_TOKEN_FACTOR, WITHOUT_TOKEN_FACTOR * limits.authFailures());
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return chain.filter(exchange)
                .onErrorResume(
                        ApiProblem.class,
                        problem -> isFailedSignIn(problem, exchange) && !isAllowed(exchange.getRequest())
                                ? slowDown(problem)
                                : Mono.error(problem));
    }

    /**
     * A 403 counts too if the caller is unidentified. Anyone can get an ID token from a public issuer, and no other
     * rate limit covers a token that matches no rule.
     */
    private static boolean isFailedSignIn(ApiProblem problem, ServerWebExchange exchange) {
        return (problem.status() == HttpStatus.UNAUTHORIZED || problem.status() == HttpStatus.FORBIDDEN)
                && RequestIdentity.in(exchange).isEmpty();
    }

    private boolean isAllowed(ServerHttpRequest request) {
        KeyedRateLimiter failures =
                request.getHeaders().containsHeader(HttpHeaders.AUTHORIZATION) ? wrongTokens : missingTokens;
        return failures.of(ConnectionLimiter.source(request.getRemoteAddress())).tryTake(System.nanoTime());
    }

    private Mono<Void> slowDown(ApiProblem cause) {
        ApiProblem problem = ApiProblem.tooMany(cause.detail()
                + "; and too many requests from this address have had no valid token"
                + " (federation.limits.auth-failures)");
        return delayed.tryAcquire()
                ? Mono.delay(DELAY).doFinally(signal -> delayed.release()).then(Mono.error(problem))
                : Mono.error(problem.withHeader(HttpHeaders.CONNECTION, "close"));
    }
}
