package dev.federation.server.feature.checks.kind;

import dev.federation.api.facts.RunnableKind;
import dev.federation.api.manifest.validate.BundleObject;
import dev.federation.server.core.workload.CheckRequest;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * The revision that a check is run for.
 *
 * @param runnables the revision's runnables as they were written; no Secret is among them
 * @param patched the runnables as each combination of overrides changes them
 */
public record CheckInput(
        CheckRequest request, Map<String, String> labels, List<BundleObject> runnables, List<BundleObject> patched) {
    /** The images of all containers in all clusters, in the order in which they first appear. */
    public List<String> images() {
        return all().flatMap(CheckInput::imagesOf).distinct().toList();
    }

    /** Each runnable as it was written, and in each patched form. */
    public Stream<BundleObject> all() {
        return Stream.concat(runnables.stream(), patched.stream());
    }

    public static Stream<String> imagesOf(BundleObject runnable) {
        JsonNode pod = podOf(runnable);
        return Stream.of(pod.at("/spec/initContainers"), pod.at("/spec/containers"))
                .flatMap(JsonNode::valueStream)
                .map(container -> container.path("image").stringValue(""))
                .filter(image -> !image.isEmpty());
    }

    /** The object that holds the {@code metadata} and {@code spec} of the runnable's pods. */
    public static JsonNode podOf(BundleObject runnable) {
        return runnable.document()
                .at(RunnableKind.of(runnable.ref()).orElseThrow().templatePointer());
    }
}
