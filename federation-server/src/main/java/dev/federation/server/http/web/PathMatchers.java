package dev.federation.server.http.web;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.security.web.server.util.matcher.ServerWebExchangeMatcher;
import org.springframework.security.web.server.util.matcher.ServerWebExchangeMatcher.MatchResult;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/**
 * Matches requests to security chains. This runs for every request, and Spring Security's own matchers build a stream
 * and a log message for each pattern.
 */
public final class PathMatchers {

    private PathMatchers() {}

    public static Predicate<ServerHttpRequest> anyOf(String... patterns) {
        List<PathPattern> parsed = Arrays.stream(patterns)
                .map(PathPatternParser.defaultInstance::parse)
                .toList();
        return request -> {
            PathContainer path = request.getPath().pathWithinApplication();
            for (PathPattern pattern : parsed) {
                if (pattern.matches(path)) {
                    return true;
                }
            }
            return false;
        };
    }

    public static Predicate<ServerHttpRequest> anyOf(HttpMethod method, String... patterns) {
        Predicate<ServerHttpRequest> paths = anyOf(patterns);
        return request -> request.getMethod().equals(method) && paths.test(request);
    }

    public static ServerWebExchangeMatcher matcher(Predicate<ServerHttpRequest> requests) {
        return exchange -> requests.test(exchange.getRequest()) ? MatchResult.match() : MatchResult.notMatch();
    }
}
