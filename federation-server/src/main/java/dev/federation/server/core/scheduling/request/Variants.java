package dev.federation.server.core.scheduling.request;

import dev.federation.api.facts.HookEvent;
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
 * The forms that a bundle takes under its overrides and hooks. The patches themselves are stored with the documents,
 * encrypted.
 *
 * @param selectors the cluster selector of each override
 * @param all one variant for each non-empty set of overrides that a cluster's labels could select
 * @param hooks by object id, the events of the Helm hooks that do not run for every event
 */
public record Variants(List<LabelSelector> selectors, List<Variant> all, Map<String, Set<HookEvent>> hooks) {
    public static final Variants NONE = new Variants(List.of(), List.of(), Map.of());

    /**
     * The bundle under one set of its overrides.
     *
     * @param podSets only those that the overrides change
     * @param objects only those that the overrides change
     * @param problem why these overrides cannot be applied together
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

    public Optional<String> problem(ClusterOverrides overrides) {
        return variant(overrides).map(Variant::problem);
    }

    public List<LabelSelector> services(List<LabelSelector> written, ClusterOverrides overrides) {
        return variant(overrides).map(Variant::services).orElse(written);
    }

    public List<PodSet> podSets(List<PodSet> written, ClusterOverrides overrides) {
        return replaced(written, variant(overrides).map(Variant::podSets), PodSet::id, (unused, patched) -> patched)
                .filter(pods -> !overrides.omits(pods.ref()))
                .map(pods -> pods.withReplicas(overrides.replicas().getOrDefault(pods.id(), pods.replicas())))
                .toList();
    }

    /**
     * The objects for one cluster. A divided runnable's share is part of its digest, so a new share is an update. So is
     * a change of a CronJob's concurrency. A count that an autoscaler has set is not.
     */
    public List<NamedObject> objects(List<NamedObject> written, ClusterOverrides overrides, Spread spread) {
        return replaced(written, variant(overrides).map(Variant::objects), NamedObject::ref, Variants::patched)
                .filter(object -> !overrides.omits(object.ref()))
                .map(object -> {
                    Integer share = spread == Spread.DIVIDED
                            ? overrides.replicas().get(object.ref().id())
                            : null;
                    return share == null ? object : object.withDigest(object.digest() + "-" + share);
                })
                .map(object -> overrides.withConcurrency(object))
                .toList();
    }

    private Optional<Variant> variant(ClusterOverrides overrides) {
        return all.stream()
                .filter(variant -> variant.overrides().equals(overrides.overrides()))
                .findFirst();
    }

    /** A Pod or Job is the same run in any cluster, so an override does not change its digest. */
    private static NamedObject patched(NamedObject written, NamedObject patched) {
        return RunnableKind.of(written.ref()).filter(RunnableKind::runsOnce).isPresent()
                ? patched.withDigest(written.digest())
                : patched;
    }

    private static <T> Stream<T> replaced(
            List<T> written, Optional<List<T>> changed, Function<T, ?> key, BinaryOperator<T> merge) {
        Map<Object, T> byKey = new HashMap<>();
        changed.ifPresent(items -> items.forEach(item -> byKey.put(key.apply(item), item)));
        return written.stream().map(item -> {
            T other = byKey.get(key.apply(item));
            return other == null ? item : merge.apply(item, other);
        });
    }
}
