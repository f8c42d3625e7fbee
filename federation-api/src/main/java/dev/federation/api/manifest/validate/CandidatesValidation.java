package dev.federation.api.manifest.validate;

import dev.federation.api.facts.PodSet;
import dev.federation.api.json.Field;
import dev.federation.api.model.placement.Placement;
import dev.federation.api.model.placement.Spread;
import java.util.List;
import java.util.Optional;

/** Validates a Placement's {@code candidates}, the number of clusters that race to reserve room for the bundle. */
final class CandidatesValidation {
    static final int MAX = 10;
    /** Each pod needs a placeholder pod (a stand-in) in every candidate cluster. */
    static final int MAX_PODS = 500;

    private CandidatesValidation() {}

    static int read(Field field) {
        int count = field.integer(0);
        if (count < 0 || count > MAX) {
            throw field.invalid("must be between 0 and " + MAX);
        }
        return count;
    }

    static Optional<String> problem(Placement placement, List<PodSet> podSets) {
        if (placement.candidates() == 0) {
            return Optional.empty();
        }
        if (placement.replicas() != Spread.TOGETHER) {
            return Optional.of("goes only with replicas: Together, since one cluster wins the race");
        }
        if (podSets.isEmpty()) {
            return Optional.of("is for Pods and Jobs, and the bundle has none");
        }
        for (PodSet pods : podSets) {
            if (!pods.kind().runsOnce()) {
                return Optional.of("is for Pods and Jobs, not for " + pods.ref());
            }
            if (!pods.template().claims().isEmpty()) {
                return Optional.of("is for pods without claims, and " + pods.ref() + " mounts one");
            }
        }
        if (!placement.serviceAffinity().isEmpty()) {
            return Optional.of("cannot go with serviceAffinity, since peers would follow a candidate that then loses");
        }
        int pods = podSets.stream().mapToInt(PodSet::replicas).sum();
        return pods > MAX_PODS
                ? Optional.of("is for at most " + MAX_PODS + " pods at once, and the bundle has " + pods)
                : Optional.empty();
    }
}
