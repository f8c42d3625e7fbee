package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.inverse;
import static dev.federation.server.store.formats.Mapping.map;
import static dev.federation.server.store.formats.Mapping.mapSorted;
import static dev.federation.server.store.formats.Mapping.mapValues;

import dev.federation.api.facts.HookEvent;
import dev.federation.server.core.scheduling.request.Variants;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a bundle becomes under each combination of its overrides, and when each of its Helm hooks runs. */
record StoredVariants(
        List<StoredSelector> selectors, List<StoredVariant> all, Map<String, Set<StoredHookEvent>> hooks) {

    static StoredVariants of(Variants variants) {
        return new StoredVariants(
                map(variants.selectors(), StoredSelector::of),
                map(variants.all(), StoredVariant::of),
                mapValues(variants.hooks(), events -> mapSorted(events, StoredHookEvent::of)));
    }

    Variants toDomain() {
        return new Variants(
                map(selectors, StoredSelector::toDomain),
                map(all, StoredVariant::toDomain),
                mapValues(hooks, events -> mapSorted(events, StoredHookEvent::toDomain)));
    }

    record StoredVariant(
            List<Integer> overrides,
            List<StoredPodSet> podSets,
            List<StoredSelector> services,
            List<StoredObject> objects,
            @Nullable String problem) {

        static StoredVariant of(Variants.Variant variant) {
            return new StoredVariant(
                    variant.overrides(),
                    map(variant.podSets(), StoredPodSet::of),
                    map(variant.services(), StoredSelector::of),
                    map(variant.objects(), StoredObject::of),
                    variant.problem());
        }

        Variants.Variant toDomain() {
            return new Variants.Variant(
                    overrides,
                    map(podSets, StoredPodSet::toDomain),
                    map(services, StoredSelector::toDomain),
                    map(objects, StoredObject::toDomain),
                    problem);
        }
    }

    enum StoredHookEvent {
        INSTALL,
        UPGRADE,
        ROLLBACK;

        static StoredHookEvent of(HookEvent value) {
            return switch (value) {
                case INSTALL -> INSTALL;
                case UPGRADE -> UPGRADE;
                case ROLLBACK -> ROLLBACK;
            };
        }

        HookEvent toDomain() {
            return inverse(this, HookEvent.values(), StoredHookEvent::of);
        }
    }
}
