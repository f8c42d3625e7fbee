package dev.federation.server.scheduling.strategy;

import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import java.util.Comparator;

/**
 * The cluster that was picked longest ago. One counter modulo the matching clusters would starve some of them as soon
 * as two selectors alternate.
 */
final class RoundRobin implements Strategy {
    @Override
    public Comparator<Cluster> order(Request request) {
        return Comparator.comparingLong(Cluster::lastPicked).thenComparing(Cluster::name);
    }
}
