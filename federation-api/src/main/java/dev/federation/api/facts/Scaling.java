package dev.federation.api.facts;

import java.util.Map;

/**
 * The settings that let a controller run more pods than its {@code replicas}.
 *
 * @param autoscalers the {@code maxReplicas} of each HorizontalPodAutoscaler in the bundle that scales it, by name
 * @param maxSurge the pods that a rolling update adds, as in {@code 3} or {@code 25%}
 * @param runs for a CronJob that forbids overlap, how many runs can still have pods at once
 * @param overlappingRuns whether it is a CronJob that starts a run while earlier runs continue
 * @param partitioned whether it is a StatefulSet whose update strategy keeps some pods on an earlier template
 * @param kept whether it or its autoscaler stays after the workload is deleted, by Helm's resource policy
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

    /** The most pods that the controller may have outside a rolling update, given its {@code replicas}. */
    public int mostPods(int replicas) {
        int most = autoscalers.values().stream().reduce(replicas, Math::max);
        return (int) Math.min((long) most * runs, Integer.MAX_VALUE);
    }

    /** For a rolling update of this many pods, how far {@code maxSurge} exceeds Kubernetes' default surge. */
    public int surgeBeyondDefault(int pods) {
        return Math.max(0, surge(maxSurge, pods) - surge(DEFAULT_MAX_SURGE, pods));
    }

    /** A percentage is rounded up. The new template never has more pods than the replicas. */
    private static int surge(String written, int pods) {
        long number = Long.parseLong(written.replace("%", ""));
        return (int) Math.min(pods, written.endsWith("%") ? (number * pods + 99) / 100 : number);
    }
}
