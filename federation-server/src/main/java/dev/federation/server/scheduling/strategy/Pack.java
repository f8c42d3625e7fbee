package dev.federation.server.scheduling.strategy;

import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import java.util.Comparator;

/** The fullest cluster, which keeps the others free for large work or for scaling down. */
final class Pack implements Strategy {
    @Override
    public Comparator<Cluster> order(Request request) {
        return new LeastLoaded().order(request).reversed();
    }
}
