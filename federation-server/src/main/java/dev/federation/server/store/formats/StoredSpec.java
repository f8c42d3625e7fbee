package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.inverse;
import static dev.federation.server.store.formats.Mapping.map;
import static dev.federation.server.store.formats.Mapping.mapSorted;

import dev.federation.api.facts.Feature;
import dev.federation.server.core.workload.WorkloadSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** What was submitted, without the documents. {@link WorkloadSpec} says what each field means. */
record StoredSpec(
        String digest,
        Map<String, String> labels,
        StoredPlacement placement,
        List<StoredPodSet> podSets,
        List<StoredSelector> services,
        List<StoredObject> objects,
        Duration keptAfterFinish,
        Set<String> autoscaled,
        Map<String, String> templates,
        StoredVariants variants,
        Set<StoredFeature> features,
        boolean keepsObjects) {

    static StoredSpec of(WorkloadSpec spec) {
        return new StoredSpec(
                spec.digest(),
                spec.labels(),
                StoredPlacement.of(spec.placement()),
                map(spec.podSets(), StoredPodSet::of),
                map(spec.services(), StoredSelector::of),
                map(spec.objects(), StoredObject::of),
                spec.keptAfterFinish(),
                new TreeSet<>(spec.autoscaled()),
                spec.templates(),
                StoredVariants.of(spec.variants()),
                mapSorted(spec.features(), StoredFeature::of),
                spec.keepsObjects());
    }

    WorkloadSpec toDomain() {
        return new WorkloadSpec(
                digest,
                labels,
                placement.toDomain(),
                map(podSets, StoredPodSet::toDomain),
                map(services, StoredSelector::toDomain),
                map(objects, StoredObject::toDomain),
                keptAfterFinish,
                autoscaled,
                templates,
                variants.toDomain(),
                mapSorted(features, StoredFeature::toDomain),
                keepsObjects);
    }

    enum StoredFeature {
        SAFE_REMOVAL;

        static StoredFeature of(Feature value) {
            return switch (value) {
                case SAFE_REMOVAL -> SAFE_REMOVAL;
            };
        }

        Feature toDomain() {
            return inverse(this, Feature.values(), StoredFeature::of);
        }
    }
}
