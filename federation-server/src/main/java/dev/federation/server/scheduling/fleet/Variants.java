package dev.federation.server.scheduling.fleet;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.placement.Spread;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a bundle's overrides make of it. The patches themselves are stored with the documents, encrypted.
 *
 * @param selectors one for each override
 * @param all one for each set of overrides that a cluster's labels could select, but for the empty set
 */
public record Variants(List<LabelSelector> selectors, List<Variant> all) {
    public static final Variants NONE = new Variants(List.of(), List.of());

    /**
     * The bundle under some of its overrides.
     *
     * @param podSets only those that differ, like the objects
     * @param problem why these overrides cannot go together
     */
    public record Variant(
            List<Integer> overrides,
            List<PodSet> podSets,
            List<LabelSelector> services,
            List<NamedObject> objects,
            @Nullable String problem) {}

    public List<Integer> selectedBy(Map<String, String> clusterLabels) {
        if (selectors.isEmpty()) {
            return List.of();
        }
        return IntStream.range(0, selectors.size())
                .filter(index -> selectors.get(index).matches(clusterLabels))
                .boxed()
                .toList();
    }

    public Optional<String> problem(Cut cut) {
        return variant(cut).map(Variant::problem);
    }

    public List<LabelSelector> services(List<LabelSelector> written, Cut cut) {
        return variant(cut).map(Variant::services).orElse(written);
    }

    public List<PodSet> podSets(List<PodSet> written, Cut cut) {
        return replaced(written, variant(cut).map(Variant::podSets), PodSet::ref)
                .map(pods -> new PodSet(
                        pods.kind(),
                        pods.name(),
                        pods.template(),
                        cut.replicas().getOrDefault(pods.ref().id(), pods.replicas()),
                        pods.finishes()))
                .toList();
    }

    /** A share is part of its runnable's digest, so that a new share is an update. An autoscaler's count is not. */
    public List<NamedObject> objects(List<NamedObject> written, Cut cut, Spread spread) {
        return replaced(written, variant(cut).map(Variant::objects), NamedObject::ref)
                .map(object -> {
                    Integer share = spread == Spread.DIVIDED
                            ? cut.replicas().get(object.ref().id())
                            : null;
                    return share == null ? object : new NamedObject(object.ref(), object.digest() + "-" + share);
                })
                .toList();
    }

    private Optional<Variant> variant(Cut cut) {
        return all.stream()
                .filter(variant -> variant.overrides().equals(cut.overrides()))
                .findFirst();
    }

    private static <T> Stream<T> replaced(List<T> written, Optional<List<T>> changed, Function<T, ObjectRef> ref) {
        Map<ObjectRef, T> byRef = new HashMap<>();
        changed.ifPresent(items -> items.forEach(item -> byRef.put(ref.apply(item), item)));
        return written.stream().map(item -> byRef.getOrDefault(ref.apply(item), item));
    }
}
