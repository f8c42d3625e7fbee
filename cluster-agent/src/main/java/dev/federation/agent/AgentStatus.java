package dev.federation.agent;

import org.jspecify.annotations.Nullable;

/**
 * How an agent is doing.
 *
 * @param cluster its name in the federation; null until the server has welcomed it
 * @param problem why its cluster can take no work now; null if it can
 * @param attempts how many it has an order for
 */
public record AgentStatus(
        boolean connected,
        @Nullable String cluster,
        @Nullable String problem,
        int attempts) {
    public boolean ready() {
        return problem == null;
    }
}
