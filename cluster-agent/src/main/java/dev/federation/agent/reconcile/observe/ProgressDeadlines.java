package dev.federation.agent.reconcile.observe;

import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.loop.AgentLoop;
import dev.federation.agent.loop.CoalescedTask;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Tells whether a Deployment has exceeded its progress deadline under the present order. Kubernetes keeps the condition
 * through a rollback or a scaling until a pod makes progress. So a condition from before the order counts only after
 * another full deadline.
 */
public final class ProgressDeadlines {
    private record Inherited(String updatedAt, Instant countsFrom) {}

    private final AgentLoop loop;
    private final CoalescedTask reviews;
    private final Map<String, Inherited> byName = new HashMap<>();
    private boolean updatePending;

    public ProgressDeadlines(AgentLoop loop, CoalescedTask reviews) {
        this.loop = loop;
        this.reviews = reviews;
    }

    /** Sets whether a change has been ordered and is not yet applied. */
    public void updatePending(boolean now) {
        updatePending = now;
    }

    /** {@code current} says whether the watch shows the ordered document, including our last write. */
    void objectChanged(ObservedController controller, boolean current) {
        if (updatePending || !current) {
            Instant deadline = loop.now().plusSeconds(controller.progressDeadlineSeconds());
            updatedAt(controller)
                    .ifPresent(at -> byName.put(controller.metadata().name(), new Inherited(at, deadline)));
        }
    }

    boolean isExceeded(ObservedController controller) {
        Optional<String> updatedAt = updatedAt(controller);
        Inherited inherited = byName.get(controller.metadata().name());
        if (inherited != null
                && updatedAt.equals(Optional.of(inherited.updatedAt()))
                && loop.now().isBefore(inherited.countsFrom())) {
            reviews.at(inherited.countsFrom());
            return false;
        }
        return updatedAt.isPresent() && !updatePending;
    }

    private static Optional<String> updatedAt(ObservedController controller) {
        return controller
                .status()
                .path("conditions")
                .valueStream()
                .filter(condition -> condition.path("reason").stringValue("").equals("ProgressDeadlineExceeded"))
                .map(condition -> condition.path("lastUpdateTime").stringValue(""))
                .findFirst();
    }
}
