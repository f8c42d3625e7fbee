package dev.federation.server.workload;

import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.server.problem.ApiProblem;
import dev.federation.server.web.Query;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.MultiValueMap;
import org.springframework.web.server.ServerWebExchange;

/** The query parameters that come with a bundle. One that does not work yet is refused, never ignored. */
public final class SubmissionQuery {
    private SubmissionQuery() {}

    /** Refuses any parameter that is neither about placement nor named here. */
    public static PlacementOverrides overrides(ServerWebExchange exchange, String... others) {
        MultiValueMap<String, String> query = exchange.getRequest().getQueryParams();

        if (query.containsKey("uniqueNames") && !"false".equals(query.getFirst("uniqueNames"))) {
            throw ApiProblem.unprocessable("the query parameter uniqueNames is not supported yet");
        }
        Query.allowOnly(
                exchange,
                Stream.concat(Stream.of("clusterSelector", "strategy", "check", "uniqueNames"), Stream.of(others))
                        .toArray(String[]::new));
        return new PlacementOverrides(
                query.getFirst("clusterSelector"), query.getFirst("strategy"), query.getOrDefault("check", List.of()));
    }
}
