package dev.federation.server.scheduling;

import dev.federation.server.scheduling.clusterfilter.ClusterFilters;
import dev.federation.server.scheduling.fit.BundleFit;
import dev.federation.server.scheduling.fit.Fit;
import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import dev.federation.server.scheduling.model.Reason;
import dev.federation.server.scheduling.strategy.Strategies;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Chooses a cluster for one request. It changes nothing. */
public final class Scheduler {
    private Scheduler() {}

    /** Stops at the first cluster that fits. Only when none does are all nodes visited, to say why. */
    public static Decision decide(Request request, Collection<Cluster> clusters) {
        Map<String, Rejection> rejections = new HashMap<>();
        List<Cluster> eligible = new ArrayList<>();
        for (Cluster cluster : Strategies.rank(request, inReach(request, clusters))) {
            Optional<Reason> objection = ClusterFilters.firstObjection(request, cluster);
            if (objection.isPresent()) {
                rejections.put(cluster.name(), Rejection.of(objection.get()));
            } else if (fit(request, cluster, false) instanceof Fit.Fits fits) {
                return new Decision.Chosen(cluster, fits);
            } else {
                eligible.add(cluster);
            }
        }
        for (Cluster cluster : eligible) {
            rejections.put(cluster.name(), Rejection.of((Fit.Misfit) fit(request, cluster, true), request));
        }
        return new Decision.Nowhere(rejections);
    }

    private static Collection<Cluster> inReach(Request request, Collection<Cluster> clusters) {
        Request.Running running = request.running();
        return running == null
                ? clusters
                : clusters.stream()
                        .filter(cluster -> cluster.name().equals(running.cluster()))
                        .toList();
    }

    private static Fit fit(Request request, Cluster cluster, boolean explain) {
        Request.Running running = request.running();
        return cluster.ledger()
                .without(
                        running == null ? Set.of() : running.owners(),
                        model -> BundleFit.of(request.podSets(), model, explain));
    }
}
