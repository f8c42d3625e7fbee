package dev.federation.server.core.scheduling.strategy;

import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Comparator;

/** Ranks clusters, and the first that fits is picked. To add one, write a class and name it in {@link Strategies}. */
interface Strategy {
    /** The better cluster is the lesser. */
    Comparator<Cluster> order(PlacementRequest request);
}
