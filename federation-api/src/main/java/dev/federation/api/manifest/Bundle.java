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
 * A manifest that has been parsed and validated. A runnable is an object that makes pods, such as a Job or a
 * Deployment.
 *
 * @param objects the Kubernetes objects in the order written, without the Placement document
 * @param podSets the pods of each runnable, in the same order
 * @param services the pod selectors of the bundle's Services
 * @param labels the workload's labels: those of the first runnable, overridden by those of the Placement document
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

    /** Messages for what the pods depend on but the server cannot check in any cluster, such as a PriorityClass. */
    public List<String> unchecked() {
        return PodDependencies.unchecked(objects);
    }

    /**
     * How long the objects stay after the workload has finished: the longest {@code ttlSecondsAfterFinished} of the
     * bundle's Jobs.
     */
    public Duration keptAfterFinish() {
        return Duration.ofSeconds(withVariants()
                .filter(object -> RunnableKind.of(object.ref()).equals(Optional.of(RunnableKind.JOB)))
                .mapToInt(object ->
                        object.document().at("/spec/ttlSecondsAfterFinished").intValue(0))
                .reduce(0, Math::max));
    }

    /** The ids of the runnables that a HorizontalPodAutoscaler in the bundle scales. */
    public Set<String> autoscaled() {
        return podSets.stream()
                .map(PodSet::ref)
                .filter(runnable -> objects.stream()
                        .anyMatch(object -> Autoscalers.scales(object.ref(), object.document(), runnable)))
                .map(ObjectRef::id)
                .collect(Collectors.toUnmodifiableSet());
    }

    /** For each Helm hook that is sent only at some events, those events. The key is the object's id. */
    public Map<String, Set<HookEvent>> hooks() {
        Map<String, Set<HookEvent>> hooks = new HashMap<>();
        for (BundleObject object : objects) {
            Set<HookEvent> events = HookAnnotations.events(Field.of(object.document()));
            // A divided Deployment is sent at every event, or its shares would not add up to its replicas.
            boolean divided = placement.replicas() == Spread.DIVIDED
                    && RunnableKind.of(object.ref()).isPresent();
            if (events.size() < HookEvent.values().length && !divided) {
                hooks.put(object.ref().id(), events);
            }
        }
        return Map.copyOf(hooks);
    }

    /**
     * The features that a cluster's agent needs for this bundle. An agent without them could delete an object or a PVC
     * that must stay.
     */
    public Set<Feature> features() {
        boolean spares = keepsObjects()
                || withVariants()
                        .map(BundleObject::document)
                        .anyMatch(document -> document.at("/spec/persistentVolumeClaimRetentionPolicy/whenDeleted")
                                .stringValue("")
                                .equals("Delete"));
        return spares ? Set.of(Feature.SAFE_REMOVAL) : Set.of();
    }

    /** Whether any object stays after the workload is deleted, because of {@code helm.sh/resource-policy: keep}. */
    public boolean keepsObjects() {
        return withVariants().anyMatch(BundleObject::isKept);
    }

    private Stream<BundleObject> withVariants() {
        return Stream.concat(
                objects.stream(), overrides.variants().stream().flatMap(variant -> variant.objects().stream()));
    }
}
