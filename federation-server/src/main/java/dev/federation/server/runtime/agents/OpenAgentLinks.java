package dev.federation.server.runtime.agents;

import dev.federation.server.runtime.loop.LoopParticipant;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Component;

/**
 * All open connections to agents. They are closed when the loop drops its state, so that both sides resend everything.
 */
@Component
final class OpenAgentLinks implements LoopParticipant {
    private final Set<WebSocketAgentLink> links = ConcurrentHashMap.newKeySet();

    void add(WebSocketAgentLink link) {
        links.add(link);
    }

    void remove(WebSocketAgentLink link) {
        links.remove(link);
    }

    void closeAll(String reason) {
        links.forEach(link -> link.close(reason));
    }

    @Override
    public void interrupted() {
        closeAll("The server is reloading from its database");
    }

    @Override
    public void retired() {
        closeAll("The server is no longer the active one");
    }
}
