package dev.federation.server.scheduling.fleet;

import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
import dev.federation.api.placement.Placement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A bundle that is looking for a cluster.
 *
 * @param since when it joined the queue
 * @param podSets the pods that need room
 * @param avoided the clusters to leave alone for now, each with the reason
 * @param running for a new revision, where the previous one runs
 */
public record Request(
        UUID id,
        String namespace,
        String name,
        Instant since,
        Placement placement,
        List<PodSet> podSets,
        List<NamedObject> objects,
        Map<String, String> avoided,
        @Nullable Running running) {
    /** An update stays in this cluster, and is credited the room of these runnables. */
    public record Running(String cluster, Set<PodFact.Owner> owners) {}

    public boolean isUpdate() {
        return running != null;
    }
}
