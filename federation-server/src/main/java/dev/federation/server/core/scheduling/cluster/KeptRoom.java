package dev.federation.server.core.scheduling.cluster;

import dev.federation.server.core.scheduling.request.PlacementRequest;
import java.util.Set;

/**
 * Nodes whose room, as it comes free, is kept for a workload that has waited long.
 *
 * @param request the request of that workload
 */
public record KeptRoom(PlacementRequest request, Set<String> nodes) {
    /**
     * Whether the other request must stay off these nodes. Updates and moves of running work need not, nor need work of
     * higher priority in the same namespace.
     */
    public boolean blocks(PlacementRequest other) {
        boolean outranks = other.namespace().equals(request.namespace())
                && other.placement().priority() > request.placement().priority();
        return !other.id().equals(request.id()) && !other.isUpdate() && !other.replacement() && !outranks;
    }
}
