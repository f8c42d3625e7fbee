package dev.federation.server.scheduling;

import dev.federation.api.rest.Reason;
import dev.federation.server.scheduling.admission.Admission;
import dev.federation.server.scheduling.affinity.Peers;
import dev.federation.server.scheduling.clusterfilter.ClusterFilters;
import dev.federation.server.scheduling.fit.Fit;
import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import dev.federation.server.scheduling.nodefilter.NodeFilters;
import dev.federation.server.scheduling.strategy.Strategies;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Chooses a cluster for one request. It changes nothing. */
public final class Scheduler {
    /** Every name that a {@link Reason} can give as its filter. */
    public static final List<String> FILTERS = Stream.of(ClusterFilters.names(), Admission.names(), NodeFilters.names())
            .flatMap(Function.identity())
            .toList();

    private Scheduler() {}

    /** Stops at the first cluster that fits. */
    public static Optional<Decision.Chosen> choose(Request request, Collection<Cluster> fleet) {
        return choose(
                request,
                Peers.of(request, fleet, false),
                fleet.stream().filter(request::mayGoTo).toList());
    }

    /**
     * The same among some of the fleet's clusters. If none fits, all their nodes are visited, to say why.
     *
     * @param untried those not already known to reject the request
     */
    public static Decision decide(Request request, Collection<Cluster> fleet, Predicate<Cluster> untried) {
        List<Cluster> clusters =
                fleet.stream().filter(untried).filter(request::mayGoTo).toList();
        if (clusters.isEmpty()) {
            return new Decision.Nowhere(Map.of());
        }
        Peers peers = Peers.of(request, fleet, false);
        Optional<Decision.Chosen> chosen = choose(request, peers, clusters);
        if (chosen.isPresent()) {
            return chosen.get();
        }
        return new Decision.Nowhere(clusters.stream()
                .collect(Collectors.toMap(
                        Cluster::name,
                        cluster -> ClusterFilters.firstObjection(request, cluster)
                                .map(Rejection::of)
                                .orElseGet(() -> Rejection.of(ClusterFit.of(request, peers, cluster, true), request)
                                        .orElseThrow()))));
    }

    private static Optional<Decision.Chosen> choose(Request request, Peers peers, Collection<Cluster> clusters) {
        for (Cluster cluster : Strategies.rank(request, clusters)) {
            if (ClusterFilters.firstObjection(request, cluster).isEmpty()
                    && ClusterFit.of(request, peers, cluster, false) instanceof Fit.Fits fits) {
                return Optional.of(new Decision.Chosen(cluster, fits));
            }
        }
        return Optional.empty();
    }
}
