package dev.federation.agent.delegation;

import dev.federation.agent.document.Documents;
import dev.federation.agent.inventory.Metadata;
import dev.federation.agent.inventory.Seen;
import dev.federation.agent.inventory.SeenPod;
import dev.federation.agent.loop.Loop;
import dev.federation.agent.loop.Wakeup;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the finalizer off bare Pods, whether or not they are still under an order. */
final class Finalizers {
    /** How long a deleted pod that may have run is held for the server, which would otherwise not know that it did. */
    private static final Duration LONGEST_HOLD = Duration.ofSeconds(30);

    /**
     * A release costs the API server as much as a create. So that of a pod which has yet to start waits until no such
     * pod has changed for a moment, and does not compete with the pods that are being created and bound.
     */
    private static final Duration CALM = Duration.ofMillis(100);

    private static final Duration LONGEST_DELAY = Duration.ofSeconds(10);

    /** So that a lull in a burst lets no crowd of releases in ahead of the pods that follow. */
    private static final int AT_ONCE_IN_A_CALM = 2;

    private static final Duration RETRY_AFTER = Duration.ofSeconds(2);
    private static final Logger LOG = LoggerFactory.getLogger(Finalizers.class);

    private final Loop loop;
    private final Workers workers;
    private final Site site;
    private final Set<String> releasing = new HashSet<>();
    private final Set<String> held = new HashSet<>();

    /** By UID, the oldest first. */
    private final Map<String, Delayed> delayed = new LinkedHashMap<>();

    private final Wakeup wakeup;
    private Instant calmAt = Instant.MIN;

    /** How many of the releases have failed, and wait to be tried again. */
    private int pausing;

    private record Delayed(Metadata pod, Instant until) {}

    Finalizers(Loop loop, Workers workers, Site site) {
        this.wakeup = new Wakeup(loop, this::releaseDelayed);
        this.loop = loop;
        this.workers = workers;
        this.site = site;
    }

    /** The digests are those that the server has stored as created. */
    void consider(Seen object, Set<String> stored) {
        Metadata metadata = object.metadata();
        if (!(object instanceof SeenPod pod) || !metadata.finalizers().contains(Documents.FINALIZER)) {
            delayed.remove(metadata.uid());
            return;
        }
        calmAt = loop.now().plus(CALM);
        boolean isStored = stored.contains(metadata.digest());
        if (isStored && !metadata.terminating() && pod.phase().equals("Pending")) {
            delayed.merge(
                    metadata.uid(),
                    new Delayed(metadata, loop.now().plus(LONGEST_DELAY)),
                    (first, latest) -> new Delayed(metadata, first.until()));
            wakeup.at(calmAt);
        } else if (isStored || (metadata.terminating() && !pod.bound())) {
            release(metadata);
        } else if (metadata.terminating() && held.add(metadata.uid())) {
            loop.postAfter(LONGEST_HOLD, () -> {
                if (held.remove(metadata.uid())) {
                    release(metadata);
                }
            });
        }
    }

    void departed(Seen object) {
        held.remove(object.metadata().uid());
        delayed.remove(object.metadata().uid());
    }

    private void releaseDelayed() {
        while (!delayed.isEmpty()) {
            Delayed oldest = delayed.values().iterator().next();
            Instant due = releasing.size() - pausing < AT_ONCE_IN_A_CALM
                    ? Collections.min(List.of(calmAt, oldest.until()))
                    : oldest.until();
            if (due.isAfter(loop.now())) {
                wakeup.at(due);
                return;
            }
            release(oldest.pod());
        }
    }

    private void release(Metadata pod) {
        delayed.remove(pod.uid());
        if (releasing.add(pod.uid())) {
            workers.run(
                    () -> {
                        site.release(pod);
                        return () -> {
                            releasing.remove(pod.uid());
                            releaseDelayed();
                        };
                    },
                    e -> tryAgainLater(pod, e));
        }
    }

    private void tryAgainLater(Metadata pod, RuntimeException cause) {
        pausing++;
        releaseDelayed();
        loop.postAfter(RETRY_AFTER, () -> {
            LOG.debug("Trying again to release pod {}/{}: {}", pod.namespace(), pod.name(), cause.getMessage());
            pausing--;
            releasing.remove(pod.uid());
            release(pod);
        });
    }
}
