package dev.federation.server.store.formats;

import dev.federation.api.facts.Resources;
import dev.federation.server.core.scheduling.quota.PodCost;
import java.util.Map;

/** What a number of like pods counts against a quota. */
record StoredPodCost(Map<String, Long> each, int pods) {

    static StoredPodCost of(PodCost cost) {
        return new StoredPodCost(cost.each().amounts(), cost.pods());
    }

    PodCost toDomain() {
        return new PodCost(new Resources(each), pods);
    }
}
