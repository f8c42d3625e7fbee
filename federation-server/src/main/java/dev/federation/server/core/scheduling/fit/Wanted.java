package dev.federation.server.core.scheduling.fit;

import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Resources;
import java.util.Set;

/**
 * The live pods that a pod set should have.
 *
 * @param template as it was written; it is admitted anew each time, since a cluster's rules may change
 * @param revisedAt when its workload was last updated, in seconds since 1970; zero if never
 */
public record Wanted(PodTemplate template, int count, long revisedAt) {
    /**
     * How many pods are missing. A smaller pod from before an update does not count, because room for its larger
     * successor must still be held.
     */
    int missingFrom(Set<PodFact> live) {
        if (revisedAt == 0) {
            return Math.max(0, count - live.size());
        }
        Resources demand = template.resources().demand();
        long current = live.stream()
                .filter(pod -> pod.createdAt() > revisedAt || covers(pod.shape().requests(), demand))
                .count();
        return (int) Math.max(0, count - current);
    }

    private static boolean covers(Resources has, Resources needs) {
        return needs.amounts().entrySet().stream().allMatch(need -> has.get(need.getKey()) >= need.getValue());
    }
}
