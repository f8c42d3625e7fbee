package dev.federation.server.scheduling;

import dev.federation.api.rest.Reason;
import dev.federation.server.scheduling.fit.Fit;
import dev.federation.server.scheduling.fleet.Cluster;
import java.util.List;
import java.util.Map;

/** Where a request goes, or why it goes nowhere. */
public sealed interface Decision {
    /** It goes to this cluster, whose nodes can seat it as in the fit. */
    record Chosen(Cluster cluster, Fit.Fits fit) implements Decision {}

    /** No cluster can take it. The keys are cluster names. */
    record Nowhere(Map<String, Rejection> rejections) implements Decision {
        /** The filters that objected, each once for every cluster in which it did. */
        public List<String> filters() {
            return rejections.values().stream()
                    .flatMap(rejection ->
                            rejection.reasons().stream().map(Reason::filter).distinct())
                    .toList();
        }
    }
}
