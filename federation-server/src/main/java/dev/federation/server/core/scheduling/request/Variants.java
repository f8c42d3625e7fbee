package dev.federation.server.core.scheduling.request;

import dev.federation.api.facts.HookEvent;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.model.placement.Spread;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a bundle's overrides and hooks make of it. The patches themselves are stored with the documents, encrypted.
 *
 * @param selectors one for each override
 * @param all one for each set of overrides that a cluster's labels could select, but for the empty set
 * @param hooks by object id, the events of the Helm hooks that are not for every event
 */
public record Variants(List<LabelSelector> selectors, List<Variant> all, Map<String, Set<HookEvent>> hooks) {
    public static final Variants NONE = new Variants(List.of(), List.of(), Map.of());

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

    /** The ids of the hooks that are not for this event. */
    public Set<String> omittedAt(HookEvent event) {
        return hooks.entrySet().stream()
                .filter(hook -> !hook.getValue().contains(event))
                .map(Map.Entry::getKey)
                .collect(Collectors.toUnmodifiableSet());
    }

    public Optional<String> problem(ClusterOverrides cut) {
        return variant(cut).map(Variant::problem);
    }

    public List<LabelSelector> services(List<LabelSelector> written, ClusterOverrides cut) {
        return variant(cut).map(Variant::services).orElse(written);
    }

    public List<PodSet> podSets(List<PodSet> written, ClusterOverrides cut) {
        return replaced(written, variant(cut).map(Variant::podSets), PodSet::ref, (unused, patched) -> patched)
                .filter(pods -> !cut.omits(pods.ref()))
                .map(pods ->
                        pods.withReplicas(cut.replicas().getOrDefault(pods.ref().id(), pods.replicas())))
                .toList();
    }

    /**
     * A share is part of its runnable's digest, so that a new share is an update, and so is a change of a CronJob's
     * concurrency. An autoscaler's count is not.
     */
    public List<NamedObject> objects(List<NamedObject> written, ClusterOverrides cut, Spread spread) {
        return replaced(written, variant(cut).map(Variant::objects), NamedObject::ref, Variants::patched)
                .filter(object -> !cut.omits(object.ref()))
                .map(object -> {
                    Integer share = spread == Spread.DIVIDED
                            ? cut.replicas().get(object.ref().id())
                            : null;
                    return share == null ? object : object.withDigest(object.digest() + "-" + share);
                })
                .map(object -> cut.withConcurrency(object))
                .toList();
    }

    private Optional<Variant> variant(ClusterOverrides cut) {
        return all.stream()
                .filter(variant -> variant.overrides().equals(cut.overrides()))
                .findFirst();
    }

    /** A Pod or Job is the same run in whichever cluster, so it keeps its digest. */
    private static NamedObject patched(NamedObject written, NamedObject patched) {
        return RunnableKind.of(written.ref()).filter(RunnableKind::runsOnce).isPresent()
                ? patched.withDigest(written.digest())
                : patched;
    }

    private static <T> Stream<T> replaced(
            List<T> written, Optional<List<T>> changed, Function<T, ObjectRef> ref, BinaryOperator<T> merge) {
        Map<ObjectRef, T> byRef = new HashMap<>();
        changed.ifPresent(items -> items.forEach(item -> byRef.put(ref.apply(item), item)));
        return written.stream().map(item -> {
            T other = byRef.get(ref.apply(item));
            return other == null ? item : merge.apply(item, other);
        });
    }
}
