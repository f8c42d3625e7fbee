package dev.federation.server.problem;

import java.util.regex.Pattern;
import org.springframework.boot.reactor.netty.NettyRouteProvider;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerResponse;
import reactor.netty.http.server.HttpServerRoutes;

/** Spring turns away a URL with a stray {@code %} before any of our handlers runs, and would not say why. */
@Component
class MalformedUrls implements NettyRouteProvider {
    private static final Pattern STRAY_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");

    @Override
    public HttpServerRoutes apply(HttpServerRoutes routes) {
        return routes.route(
                request -> STRAY_PERCENT.matcher(request.uri()).find(), (request, response) -> refuse(response));
    }

    private static Mono<Void> refuse(HttpServerResponse response) {
        ApiProblem problem = ApiProblem.badRequest("the URL has a % that starts no escape; write it as %25");
        return response.status(problem.status().value())
                .header(HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_PROBLEM_JSON_VALUE)
                .sendByteArray(Mono.just(problem.toJson()))
                .then();
    }
}
