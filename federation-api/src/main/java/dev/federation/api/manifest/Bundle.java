package dev.federation.api.manifest;

import dev.federation.api.facts.Feature;
import dev.federation.api.facts.HookEvent;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Field;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.manifest.overrides.BundleOverrides;
import dev.federation.api.manifest.validate.BundleObject;
import dev.federation.api.manifest.validate.ConfigDataValidation;
import dev.federation.api.manifest.validate.HookAnnotations;
import dev.federation.api.manifest.validate.PodDependencies;
import dev.federation.api.model.placement.Placement;
import dev.federation.api.model.placement.Spread;
import dev.federation.api.model.projection.Autoscalers;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A manifest, read and checked.
 *
 * @param objects the Kubernetes objects in the order written, without the Placement document
 * @param podSets one for each runnable among them, in the same order
 * @param services the selectors of the Services among them
 * @param labels the workload's labels: the first runnable's, and over them the Placement document's
 */
public record Bundle(
        List<BundleObject> objects,
        List<PodSet> podSets,
        List<LabelSelector> services,
        Placement placement,
        Map<String, String> labels,
        List<String> warnings,
        BundleOverrides overrides) {
    /** What a workload's history shows in place of a Secret's value. A bundle may not set a Secret to it. */
    public static final String HIDDEN = ConfigDataValidation.HIDDEN;

    /** What its pods depend on that the server cannot judge in any cluster. */
    public List<String> unchecked() {
        return PodDependencies.unchecked(objects);
    }

    /** How long its objects stay after it has finished: the longest {@code ttlSecondsAfterFinished} of its Jobs. */
    public Duration keptAfterFinish() {
        return Duration.ofSeconds(withVariants()
                .filter(object -> RunnableKind.of(object.ref()).equals(Optional.of(RunnableKind.JOB)))
                .mapToInt(object ->
                        object.document().at("/spec/ttlSecondsAfterFinished").intValue(0))
                .reduce(0, Math::max));
    }

    /** The ids of the runnables whose replicas an autoscaler of the bundle decides. */
    public Set<String> autoscaled() {
        return podSets.stream()
                .map(PodSet::ref)
                .filter(runnable -> objects.stream()
                        .anyMatch(object -> Autoscalers.scales(object.ref(), object.document(), runnable)))
                .map(ObjectRef::id)
                .collect(Collectors.toUnmodifiableSet());
    }

    /** By object id, the events of the Helm hooks that are not for every event. */
    public Map<String, Set<HookEvent>> hooks() {
        Map<String, Set<HookEvent>> hooks = new HashMap<>();
        for (BundleObject object : objects) {
            Set<HookEvent> events = HookAnnotations.events(Field.of(object.document()));
            // The shares of a divided Deployment must add up at every event.
            boolean divided = placement.replicas() == Spread.DIVIDED
                    && RunnableKind.of(object.ref()).isPresent();
            if (events.size() < HookEvent.values().length && !divided) {
                hooks.put(object.ref().id(), events);
            }
        }
        return Map.copyOf(hooks);
    }

    /** What a cluster's agent must be able to do, lest it delete an object or a PVC that is to stay. */
    public Set<Feature> features() {
        boolean spares = keepsObjects()
                || withVariants()
                        .map(BundleObject::document)
                        .anyMatch(document -> document.at("/spec/persistentVolumeClaimRetentionPolicy/whenDeleted")
                                .stringValue("")
                                .equals("Delete"));
        return spares ? Set.of(Feature.SAFE_REMOVAL) : Set.of();
    }

    /** Whether some object is to outlast the workload, by Helm's resource policy. */
    public boolean keepsObjects() {
        return withVariants().anyMatch(BundleObject::isKept);
    }

    private Stream<BundleObject> withVariants() {
        return Stream.concat(
                objects.stream(), overrides.variants().stream().flatMap(variant -> variant.objects().stream()));
    }
}
