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
 * Everything about a ticket that decides where it fits, but for its objects' names.
 *
 * @param uniqueTo set for a ticket whose names or whose past do matter, so that it is like no other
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
    static SchedulingKey of(QueuedWorkload ticket, boolean alone) {
        PlacementRequest request = ticket.request();
        // The reasons name the runnable only where there are several.
        List<PodSet> podSets =
                request.podSets().size() == 1 ? List.of(request.podSets().get(0).named("")) : request.podSets();
        Set<String> types =
                request.objects().stream().map(object -> object.ref().type()).collect(Collectors.toSet());
        boolean plain = ticket.spread() == Spread.TOGETHER
                && ticket.copies().isEmpty()
                && ticket.autoscaled().isEmpty()
                && ticket.keptIn() == null
                && ticket.variants().equals(Variants.NONE)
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
                ClaimName.followedBy(ticket),
                plain && !alone ? null : request.id());
    }

    /** By object id, since the reasons name the object, unless it is the only runnable. */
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
