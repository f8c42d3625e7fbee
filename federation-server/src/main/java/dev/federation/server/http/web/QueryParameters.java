package dev.federation.server.http.web;

import dev.federation.api.text.Excerpt;
import dev.federation.server.http.problem.ApiProblem;
import java.util.List;
import org.springframework.web.server.ServerWebExchange;

/**
 * Refuses unknown query parameters. If a misspelt {@code clusterselector} were ignored, it would select every cluster.
 */
public final class QueryParameters {
    private QueryParameters() {}

    /** Throws a 422 if the request has a query parameter that is not named here. */
    public static void allowOnly(ServerWebExchange exchange, String... names) {
        List<String> known = List.of(names);
        for (String name : exchange.getRequest().getQueryParams().keySet()) {
            if (!known.contains(name)) {
                throw ApiProblem.unprocessable("unknown query parameter " + Excerpt.quoted(name) + "; "
                        + (known.isEmpty()
                                ? "this route takes none"
                                : "the known ones are " + String.join(", ", known)));
            }
        }
    }
}
