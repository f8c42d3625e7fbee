package dev.federation.server.core.scheduling.queue;

import dev.federation.api.facts.Feature;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.Privileges;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.model.placement.Placement;
import dev.federation.api.model.placement.Spread;
import dev.federation.server.core.scheduling.claims.ClaimName;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import dev.federation.server.core.scheduling.request.Variants;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Everything about a workload that decides where it fits, except its objects' names.
 *
 * @param uniqueTo the workload's id if its names or its history do matter, so that no other workload shares the key
 */
record SchedulingKey(
        String namespace,
        Placement placement,
        List<PodSet> podSets,
        List<LabelSelector> services,
        Set<String> types,
        Map<String, Privileges> privileges,
        Map<String, String> avoided,
        PlacementRequest.@Nullable Tie tie,
        Set<Feature> features,
        Set<ClaimName> claims,
        @Nullable UUID uniqueTo) {
    static SchedulingKey of(QueuedWorkload workload, boolean unique) {
        PlacementRequest request = workload.request();
        // Reasons name the runnable only if there are several, so a single runnable's name can be dropped.
        List<PodSet> podSets = request.podSets().size() == 1
                ? List.of(request.podSets().get(0).withObjectName(""))
                : request.podSets();
        Set<String> types =
                request.objects().stream().map(object -> object.ref().type()).collect(Collectors.toSet());
        boolean plain = workload.spread() == Spread.TOGETHER
                && workload.copies().isEmpty()
                && workload.autoscaled().isEmpty()
                && workload.keptIn() == null
                && workload.variants().equals(Variants.NONE)
                && !request.replacement();
        return new SchedulingKey(
                request.namespace(),
                request.placement(),
                podSets,
                request.placement().serviceAffinity().isEmpty() ? List.of() : request.services(),
                types,
                privileges(request),
                request.avoided(),
                request.tie(),
                request.features(),
                ClaimName.followedBy(workload),
                plain && !unique ? null : request.id());
    }

    /** Keyed by object id, because reasons name the object. The only runnable has the empty key, as they omit it. */
    private static Map<String, Privileges> privileges(PlacementRequest request) {
        ObjectRef only =
                request.podSets().size() == 1 ? request.podSets().get(0).ref() : null;
        Map<String, Privileges> privileges = new HashMap<>();
        for (NamedObject object : request.objects()) {
            if (object.privileges() != null) {
                privileges.put(object.ref().equals(only) ? "" : object.ref().id(), object.privileges());
            }
        }
        return Map.copyOf(privileges);
    }
}
