package dev.federation.server.core.scheduling.cluster;

import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Set;

/**
 * Nodes on which the room that frees is kept for a workload that has waited long.
 *
 * @param request that workload's
 */
public record KeptRoom(PlacementRequest request, Set<String> nodes) {
    /** Work that runs already may still be updated or moved, and higher priority in the namespace still goes first. */
    public boolean blocks(PlacementRequest other) {
        boolean outranks = other.namespace().equals(request.namespace())
                && other.placement().priority() > request.placement().priority();
        return !other.id().equals(request.id()) && !other.isUpdate() && !other.replacement() && !outranks;
    }
}
