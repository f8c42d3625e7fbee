package dev.federation.server.http.problem;

import dev.federation.api.text.Excerpt;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;
import org.springframework.boot.reactor.netty.NettyRouteProvider;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerResponse;
import reactor.netty.http.server.HttpServerRoutes;

/**
 * Spring turns away a URL with an unescaped character before any of our handlers runs, and would not say why. An
 * escaped NUL is refused here for all routes, since PostgreSQL cannot be asked about one.
 */
@Component
class MalformedUrlHandler implements NettyRouteProvider {
    @Override
    public HttpServerRoutes apply(HttpServerRoutes routes) {
        return routes.route(
                request -> mistake(request.uri()).isPresent(),
                (request, response) -> refuse(response, mistake(request.uri()).orElseThrow()));
    }

    private static Optional<String> mistake(String url) {
        try {
            new URI(url);
            int nul = url.indexOf("%00");
            if (nul < 0) {
                return Optional.empty();
            }
            String part = url.substring(Math.max(url.lastIndexOf('?', nul), url.lastIndexOf('&', nul)) + 1, nul);
            return Optional.of("the URL has the character NUL (%00) after " + Excerpt.quoted(part));
        } catch (URISyntaxException e) {
            String rest = url.substring(Math.max(0, e.getIndex()));
            return Optional.of("the URL is malformed at " + Excerpt.quoted(rest) + "; percent-encode that character");
        }
    }

    private static Mono<Void> refuse(HttpServerResponse response, String detail) {
        ApiProblem problem = ApiProblem.badRequest(detail);
        return response.status(problem.status().value())
                .header(HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_PROBLEM_JSON_VALUE)
                .sendByteArray(Mono.just(problem.toJson()))
                .then();
    }
}
