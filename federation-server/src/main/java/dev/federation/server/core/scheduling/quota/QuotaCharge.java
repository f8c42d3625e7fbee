package dev.federation.server.core.scheduling.quota;

import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.Resources;
import dev.federation.server.core.scheduling.cluster.Cluster;

/**
 * What one pod set in one cluster costs its namespace.
 *
 * @param now the requests of the pods that it should have now, which count for fair sharing
 * @param most all the pods that it may create, which count against the quota
 */
public record QuotaCharge(Resources now, PodCost most) {
    public static final QuotaCharge NONE = new QuotaCharge(Resources.NONE, PodCost.NONE);

    /** {@code replicas} is how many pods the runnable should have now. */
    public static QuotaCharge of(PodSet pods, int replicas, Cluster cluster) {
        PodCost cost = PodCost.of(pods, replicas, cluster);
        return new QuotaCharge(cost.each().times(replicas), cost);
    }

    /** The sum of both charges. The result no longer tells its pods apart. */
    public QuotaCharge plus(QuotaCharge other) {
        return new QuotaCharge(now.plus(other.now), new PodCost(most.total().plus(other.most.total()), 1));
    }

    public QuotaCharge max(QuotaCharge other) {
        return new QuotaCharge(now.max(other.now), new PodCost(most.total().max(other.most.total()), 1));
    }
}
