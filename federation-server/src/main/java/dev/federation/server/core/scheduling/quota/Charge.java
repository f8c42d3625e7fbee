package dev.federation.server.core.scheduling.quota;

import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.Resources;
import dev.federation.server.core.scheduling.fleet.Cluster;

/**
 * What one runnable in one cluster costs its namespace.
 *
 * @param now what the pods that it should have now request. Fair shares go by this
 * @param most all the pods that it may make. The quota goes by this
 */
public record Charge(Resources now, PodCost most) {
    public static final Charge NONE = new Charge(Resources.NONE, PodCost.NONE);

    /** The replicas are those that it should have now. */
    public static Charge of(PodSet pods, int replicas, Cluster cluster) {
        PodCost cost = PodCost.of(pods, replicas, cluster);
        return new Charge(cost.each().times(replicas), cost);
    }

    /** The two as one. */
    public Charge plus(Charge other) {
        return new Charge(now.plus(other.now), new PodCost(most.total().plus(other.most.total()), 1));
    }

    public Charge max(Charge other) {
        return new Charge(now.max(other.now), new PodCost(most.total().max(other.most.total()), 1));
    }
}
