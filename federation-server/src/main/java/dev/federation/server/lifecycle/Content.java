package dev.federation.server.lifecycle;

import dev.federation.api.facts.ClaimFact;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.placement.Placement;
import dev.federation.server.scheduling.fleet.NamedObject;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What was submitted, without the documents themselves, which are stored encrypted.
 *
 * @param digest equal for submissions that mean the same
 * @param services the selectors of its Services
 * @param objects in the order in which to create them
 */
public record Content(
        String digest,
        Map<String, String> labels,
        Placement placement,
        List<PodSet> podSets,
        List<LabelSelector> services,
        List<NamedObject> objects,
        Duration keptAfterFinish) {
    public Optional<NamedObject> find(ObjectRef ref) {
        return objects.stream()
                .filter(object -> object.ref().id().equals(ref.id()))
                .findFirst();
    }

    /** Whether it ends by itself: it has runnables, and none is a service. */
    public boolean finishes() {
        return !podSets.isEmpty() && podSets.stream().allMatch(PodSet::finishes);
    }

    boolean sharesClaimWith(Content other) {
        return objects.stream()
                .anyMatch(object -> object.ref().kind().equals(ClaimFact.KIND)
                        && other.find(object.ref()).isPresent());
    }

    NamedObject objectOf(PodSet pods) {
        return find(pods.ref()).orElseThrow();
    }

    /** Its Pods and Jobs. */
    List<NamedObject> runOnce() {
        return podSets.stream()
                .filter(pods -> pods.kind().runsOnce())
                .map(this::objectOf)
                .toList();
    }
}
