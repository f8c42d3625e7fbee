package dev.federation.api.manifest.validate;

import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.model.placement.Placement;
import dev.federation.api.model.placement.Spread;
import dev.federation.api.model.projection.Autoscalers;
import java.util.List;
import java.util.Optional;

/** Validates a Placement's {@code replicas}: whether the bundle can be divided among clusters or duplicated. */
public final class SpreadValidation {
    private SpreadValidation() {}

    static Optional<String> problem(Placement placement, List<PodSet> podSets) {
        if (placement.replicas() != Spread.TOGETHER
                && !placement.serviceAffinity().isEmpty()) {
            return Optional.of("must be Together with serviceAffinity, which keeps a Service's pods in one place");
        }
        if (placement.replicas() != Spread.DIVIDED) {
            return Optional.empty();
        }
        for (PodSet pods : podSets) {
            if (!divisible(pods.kind()) && pods.kind() != RunnableKind.DAEMON_SET) {
                return Optional.of("Divided is for Deployments and ReplicaSets, and " + pods.ref()
                        + " cannot be divided; send it as a separate workload");
            }
        }
        return podSets.stream().map(PodSet::kind).anyMatch(SpreadValidation::divisible)
                ? Optional.empty()
                : Optional.of("Divided needs a Deployment or ReplicaSet; Duplicated sends a bundle to every cluster");
    }

    public static Optional<String> warning(Placement placement, List<BundleObject> objects) {
        return objects.stream()
                .map(BundleObject::ref)
                .filter(ref -> placement.replicas() == Spread.DIVIDED
                        && ref.groupKind().equals(Autoscalers.KIND))
                .findFirst()
                .map(autoscaler -> "with replicas: Divided, each cluster's " + autoscaler
                        + " applies its own minReplicas and maxReplicas");
    }

    private static boolean divisible(RunnableKind kind) {
        return kind == RunnableKind.DEPLOYMENT || kind == RunnableKind.REPLICA_SET;
    }
}
