package dev.federation.server.scheduling.fleet;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.label.LabelSelector;
import java.util.List;
import java.util.Map;

/**
 * What a workload has in one cluster, and is to keep there.
 *
 * @param available whether it is all there, and its services are rolled out
 * @param replicas by runnable id, as they were ordered
 * @param pinned by runnable id, what service affinity required
 */
public record Copy(
        String cluster,
        AttemptId attempt,
        State state,
        boolean available,
        Cut cut,
        List<NamedObject> objects,
        Map<String, Integer> replicas,
        Map<String, LabelSelector> pinned) {
    /** How it stands to the revision that is looking for clusters. */
    public enum State {
        CURRENT,
        OUTDATED,
        /** It is being taken back, or is not to be given that revision. */
        FIXED
    }
}
