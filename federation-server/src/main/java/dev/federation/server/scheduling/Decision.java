package dev.federation.server.scheduling;

import dev.federation.server.scheduling.fit.Fit;
import dev.federation.server.scheduling.fleet.Cluster;
import java.util.Map;

/** Where a request goes, or why it goes nowhere. */
public sealed interface Decision {
    /** It goes to this cluster, whose nodes can seat it as in the fit. */
    record Chosen(Cluster cluster, Fit.Fits fit) implements Decision {}

    /** No cluster can take it. The keys are cluster names. */
    record Nowhere(Map<String, Rejection> rejections) implements Decision {}
}
