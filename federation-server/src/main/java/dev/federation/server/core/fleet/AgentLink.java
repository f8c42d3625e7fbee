package dev.federation.server.core.fleet;

import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.workload.Workload;

/** One connection of one agent. Messages leave in the order of these calls, none of which blocks. */
public interface AgentLink {
    String cluster();

    void send(ServerMessage message);

    /** Sends the order of the workload's attempt in this cluster. */
    void order(Workload workload);

    /** Tells the agent why, and hangs up. */
    void close(String reason);
}
