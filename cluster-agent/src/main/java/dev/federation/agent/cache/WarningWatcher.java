package dev.federation.agent.cache;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.loop.AgentLoop;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Passes Warning events to the loop. They only explain a status, so the agent keeps working while this watch is broken.
 */
final class WarningWatcher implements KubeApi.Watcher {
    private static final Logger LOG = LoggerFactory.getLogger(WarningWatcher.class);

    private final AgentLoop loop;
    private final Consumer<WarningEvent> warnings;
    private final AtomicBoolean complained = new AtomicBoolean();

    WarningWatcher(AgentLoop loop, Consumer<WarningEvent> warnings) {
        this.loop = loop;
        this.warnings = warnings;
    }

    @Override
    public void listing() {}

    @Override
    public void listed() {
        complained.set(false);
    }

    @Override
    public void changed(ObjectNode event) {
        WarningEvent warning = WarningEvent.of(event, loop.now());
        loop.post(() -> warnings.accept(warning));
    }

    @Override
    public void deleted(ObjectNode event) {}

    @Override
    public void broken(String problem) {
        if (!complained.getAndSet(true)) {
            LOG.warn("Workloads get no Kubernetes events for now: {}", problem);
        }
    }
}
