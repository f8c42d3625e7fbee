package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.inverse;
import static dev.federation.server.store.formats.Mapping.map;

import dev.federation.api.facts.PodResources;
import dev.federation.api.facts.Resources;
import java.util.List;
import java.util.Map;

/** A pod's requests and limits, by the resource's name, in the units of {@link Resources}. */
record StoredPodResources(
        List<StoredContainer> containers,
        Map<String, Long> podRequests,
        Map<String, Long> podLimits,
        Map<String, Long> overhead) {

    static StoredPodResources of(PodResources pod) {
        return new StoredPodResources(
                map(pod.containers(), StoredContainer::of),
                pod.podRequests().amounts(),
                pod.podLimits().amounts(),
                pod.overhead().amounts());
    }

    PodResources toDomain() {
        return new PodResources(
                map(containers, StoredContainer::toDomain),
                new Resources(podRequests),
                new Resources(podLimits),
                new Resources(overhead));
    }

    record StoredContainer(StoredRole role, Map<String, Long> requests, Map<String, Long> limits) {

        static StoredContainer of(PodResources.Container container) {
            return new StoredContainer(
                    StoredRole.of(container.role()),
                    container.requests().amounts(),
                    container.limits().amounts());
        }

        PodResources.Container toDomain() {
            return new PodResources.Container(role.toDomain(), new Resources(requests), new Resources(limits));
        }
    }

    enum StoredRole {
        INIT,
        SIDECAR,
        APP;

        static StoredRole of(PodResources.Role value) {
            return switch (value) {
                case INIT -> INIT;
                case SIDECAR -> SIDECAR;
                case APP -> APP;
            };
        }

        PodResources.Role toDomain() {
            return inverse(this, PodResources.Role.values(), StoredRole::of);
        }
    }
}
