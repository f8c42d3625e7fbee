package dev.federation.agent.delegation;

import dev.federation.agent.inventory.SeenController;
import dev.federation.agent.loop.Loop;
import dev.federation.agent.loop.Wakeup;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Tells whether a Deployment's progress deadline has passed under the present order. Kubernetes keeps the condition
 * through a rollback or a scaling until a pod makes progress, so one from before the order waits out a new deadline.
 */
final class Stalls {
    private record Inherited(String updatedAt, Instant countsFrom) {}

    private final Loop loop;
    private final Wakeup reviews;
    private final Map<String, Inherited> byName = new HashMap<>();
    private boolean revising;

    Stalls(Loop loop, Wakeup reviews) {
        this.loop = loop;
        this.reviews = reviews;
    }

    /** Says whether a change is ordered and not yet applied. */
    void revising(boolean now) {
        revising = now;
    }

    /** It is current if it shows the ordered document, with all that was written to it. */
    void seen(SeenController controller, boolean current) {
        if (revising || !current) {
            Instant deadline = loop.now().plusSeconds(controller.progressDeadlineSeconds());
            updatedAt(controller)
                    .ifPresent(at -> byName.put(controller.metadata().name(), new Inherited(at, deadline)));
        }
    }

    boolean counts(SeenController controller) {
        Optional<String> updatedAt = updatedAt(controller);
        Inherited inherited = byName.get(controller.metadata().name());
        if (inherited != null
                && updatedAt.equals(Optional.of(inherited.updatedAt()))
                && loop.now().isBefore(inherited.countsFrom())) {
            reviews.at(inherited.countsFrom());
            return false;
        }
        return updatedAt.isPresent() && !revising;
    }

    private static Optional<String> updatedAt(SeenController controller) {
        return controller
                .status()
                .path("conditions")
                .valueStream()
                .filter(condition -> condition.path("reason").stringValue("").equals("ProgressDeadlineExceeded"))
                .map(condition -> condition.path("lastUpdateTime").stringValue(""))
                .findFirst();
    }
}
