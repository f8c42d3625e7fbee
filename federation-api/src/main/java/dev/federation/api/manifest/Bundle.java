package dev.federation.api.manifest;

import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.placement.Placement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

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
        List<String> warnings) {
    /** What its pods depend on that the server cannot judge in any cluster. */
    public List<String> unchecked() {
        return Links.unchecked(objects);
    }

    /** How long its objects stay after it has finished: the longest {@code ttlSecondsAfterFinished} of its Jobs. */
    public Duration keptAfterFinish() {
        return Duration.ofSeconds(objects.stream()
                .filter(object -> RunnableKind.of(object.ref()).equals(Optional.of(RunnableKind.JOB)))
                .mapToInt(object ->
                        object.document().at("/spec/ttlSecondsAfterFinished").intValue(0))
                .reduce(0, Math::max));
    }
}
