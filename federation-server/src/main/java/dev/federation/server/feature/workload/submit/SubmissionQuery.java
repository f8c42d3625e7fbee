package dev.federation.server.feature.workload.submit;

import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.server.http.web.QueryParameters;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.MultiValueMap;
import org.springframework.web.server.ServerWebExchange;

/** The query parameters that come with a bundle.  */
public final class SubmissionQuery {
    private SubmissionQuery() {}

    /** Refuses any parameter that is neither about placement nor named here. */
    public static PlacementOverrides overrides(ServerWebExchange exchange, String... others) {
        MultiValueMap<String, String> query = exchange.getRequest().getQueryParams();

        QueryParameters.allowOnly(
                exchange,
                Stream.concat(Stream.of("clusterSelector", "strategy", "check", "uniqueNames"), Stream.of(others))
                        .toArray(String[]::new));
        return new PlacementOverrides(
                query.getFirst("clusterSelector"), query.getFirst("strategy"), query.getOrDefault("check", List.of()));
    }
}
