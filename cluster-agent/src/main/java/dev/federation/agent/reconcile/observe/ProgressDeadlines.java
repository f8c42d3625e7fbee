package dev.federation.agent.reconcile.observe;

import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.loop.AgentLoop;
import dev.federation.agent.loop.CoalescedTask;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Tells whether a Deployment's progress deadline has passed under the present order. Kubernetes keeps the condition
 * through a rollback or a scaling until a pod makes progress, so one from before the order waits out a new deadline.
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

    /** Says whether a change is ordered and not yet applied. */
    public void updatePending(boolean now) {
        updatePending = now;
    }

    /** It is current if it shows the ordered document, with all that was written to it. */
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
