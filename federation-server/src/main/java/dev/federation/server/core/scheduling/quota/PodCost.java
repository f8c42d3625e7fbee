package dev.federation.server.core.scheduling.quota;

import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.Resources;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.facts.Scaling;
import dev.federation.server.core.scheduling.cluster.Cluster;

/**
 * The most pods that a pod set may have in one cluster.
 *
 * @param each the most that one of them requests
 */
public record PodCost(Resources each, int pods) {
    public static final PodCost NONE = new PodCost(Resources.NONE, 0);

    /** {@code replicas} is how many pods the runnable should have now. It is ignored for a CronJob or DaemonSet. */
    public static PodCost of(PodSet pods, int replicas, Cluster cluster) {
        int count = switch (pods.kind()) {
            case DAEMON_SET -> DaemonNodes.count(pods.template(), cluster);
            case CRON_JOB -> pods.replicas();
            case POD, JOB, DEPLOYMENT, REPLICA_SET, STATEFUL_SET -> replicas;
        };
        Scaling scaling = pods.scaling();
        return new PodCost(cluster.requestsOf(pods.template()), scaling == null ? count : scaling.mostPods(count));
    }

    /**
     * The cost while an update is in progress. A Deployment or StatefulSet can still create any of its pods from the
     * earlier template, and an autoscaler that the update drops can still scale it.
     */
    public PodCost duringUpdateFrom(PodCost earlier, RunnableKind kind, boolean dropsAutoscaler) {
        boolean mixesTemplates = kind == RunnableKind.DEPLOYMENT || kind == RunnableKind.STATEFUL_SET;
        return new PodCost(
                mixesTemplates ? each.max(earlier.each) : each,
                dropsAutoscaler && !kind.runsOnce() ? Math.max(pods, earlier.pods) : pods);
    }

    public Resources total() {
        return each.times(pods);
    }
}
