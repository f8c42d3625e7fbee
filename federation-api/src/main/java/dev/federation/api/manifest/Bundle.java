package dev.federation.api.manifest;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.placement.Placement;
import dev.federation.api.projection.Autoscalers;
import java.time.Duration;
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
        Overrides overrides) {
    /** What its pods depend on that the server cannot judge in any cluster. */
    public List<String> unchecked() {
        return Links.unchecked(objects);
    }

    /** How long its objects stay after it has finished: the longest {@code ttlSecondsAfterFinished} of its Jobs. */
    public Duration keptAfterFinish() {
        Stream<BundleObject> patched = overrides.variants().stream().flatMap(variant -> variant.objects().stream());
        return Duration.ofSeconds(Stream.concat(objects.stream(), patched)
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
}
