package dev.federation.agent.delegation;

import dev.federation.agent.inventory.Metadata;
import dev.federation.agent.member.Query;
import dev.federation.agent.member.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.ObjectRef;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.node.ObjectNode;

/**
 * The attempts that have runnables or pods in the cluster, and no order: strays, and what is held after a restore. Only
 * their pods show which companions they need.
 */
final class UnorderedAttempts {
    private static final Set<String> FINISHED = Set.of("Succeeded", "Failed");

    private final Set<AttemptId> attempts = ConcurrentHashMap.newKeySet();

    void set(AttemptId attempt, boolean unordered) {
        if (unordered) {
            attempts.add(attempt);
        } else {
            attempts.remove(attempt);
        }
    }

    /** Whether a live pod of theirs names the companion. It reads the cluster only while there are such attempts. */
    boolean use(Site site, String namespace, ObjectRef companion) {
        if (attempts.isEmpty() || !References.isNamedInPodSpecs(companion)) {
            return false;
        }
        Query pods = new Query(ResourceType.POD, namespace, Map.of(Marks.FEDERATION, site.federationId()), Map.of());
        return site.member().list(pods).stream()
                .anyMatch(pod -> isLiveAndUnordered(pod) && References.uses(pod.path("spec"), companion));
    }

    private boolean isLiveAndUnordered(ObjectNode pod) {
        Metadata found = Metadata.of(pod);
        AttemptId attempt = found.attempt();
        return attempt != null
                && attempts.contains(attempt)
                && !found.terminating()
                && !FINISHED.contains(pod.at("/status/phase").stringValue(""));
    }
}
