package dev.federation.agent;

import org.jspecify.annotations.Nullable;

/**
 * How an agent is doing.
 *
 * @param cluster the cluster's name in the federation; null until the server has welcomed the agent
 * @param problem why the cluster can take no work now; null if it can
 * @param attempts how many attempts the agent has an order for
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
