package dev.federation.server.http.access;

import dev.federation.server.http.limits.KeyedRateLimiter;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.ops.settings.LimitSettings;
import java.util.Optional;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.stereotype.Component;

/** Limits each token's requests a second. It is asked before {@link AccessRules}, so that forbidden ones count too. */
@Component
final class TokenRateLimiter {
    private final long perSecond;
    private final KeyedRateLimiter rates;

    TokenRateLimiter(LimitSettings limits) {
        perSecond = limits.requestsPerSecond();
        rates = new KeyedRateLimiter(perSecond, perSecond);
    }

    /** Extender calls are exempt, since on any status but 200 kube-scheduler writes their URL and token into events. */
    static boolean isForExtender(ServerHttpRequest request) {
        return request.getPath().pathWithinApplication().value().equals("/api/v1/extender/filter");
    }

    /** Counts the request, or says that it is one too many. */
    Optional<ApiProblem> refusal(Caller caller, ServerHttpRequest request) {
        boolean exempt = isForExtender(request) && (caller.role() == Role.EXTENDER || caller.role() == Role.ADMIN);
        return exempt || rates.of(caller.subject()).tryTake(System.nanoTime())
                ? Optional.empty()
                : Optional.of(ApiProblem.tooMany("this token has sent more than " + perSecond
                        + " requests a second, which is the limit (federation.limits.requests-per-second)"));
    }
}
