package dev.federation.api.facts;

import java.util.Map;

/**
 * How a controller can come to have more pods than its written replicas.
 *
 * @param autoscalers the {@code maxReplicas} of each of the bundle's HorizontalPodAutoscalers that scales it, by name
 * @param maxSurge the pods that a rolling update adds, as in {@code 3} or {@code 25%}
 * @param runs how many runs of a CronJob can have pods at once, if it does not let them overlap
 * @param overlappingRuns whether it is a CronJob that starts a run while earlier ones go on
 * @param partitioned whether it is a StatefulSet that goes on making some pods from an earlier template
 * @param kept whether it or its autoscaler outlasts the workload, by Helm's resource policy
 */
public record Scaling(
        Map<String, Integer> autoscalers,
        String maxSurge,
        int runs,
        boolean overlappingRuns,
        boolean partitioned,
        boolean kept) {
    public static final String DEFAULT_MAX_SURGE = "25%";

    public Scaling {
        autoscalers = Map.copyOf(autoscalers);
    }

    public Scaling withAutoscalers(Map<String, Integer> maxReplicas, boolean anyKept) {
        return new Scaling(maxReplicas, maxSurge, runs, overlappingRuns, partitioned, kept || anyKept);
    }

    /** The most pods that it may have outside an update, if it has this many now. */
    public int mostPods(int replicas) {
        int most = autoscalers.values().stream().reduce(replicas, Math::max);
        return (int) Math.min((long) most * runs, Integer.MAX_VALUE);
    }

    /** How many more pods an update of this many may add than it would by Kubernetes' default. */
    public int surgeBeyondDefault(int pods) {
        return Math.max(0, surge(maxSurge, pods) - surge(DEFAULT_MAX_SURGE, pods));
    }

    /** A percentage is rounded up. The new template never has more pods than the replicas. */
    private static int surge(String written, int pods) {
        long number = Long.parseLong(written.replace("%", ""));
        return (int) Math.min(pods, written.endsWith("%") ? (number * pods + 99) / 100 : number);
    }
}
