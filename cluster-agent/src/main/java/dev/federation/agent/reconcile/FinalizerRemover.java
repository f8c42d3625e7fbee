package dev.federation.agent.reconcile;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.cache.ObservedObject;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.document.DocumentRenderer;
import dev.federation.agent.loop.AgentLoop;
import dev.federation.agent.loop.CoalescedTask;
import dev.federation.agent.reconcile.shared.MemberCluster;
import dev.federation.agent.reconcile.shared.WorkerPool;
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

/** Removes our finalizer from bare Pods, whether or not their attempt still has an order. */
final class FinalizerRemover {
    /**
     * How long a deleted pod that may have run keeps its finalizer, so that the server can learn that it was created.
     */
    private static final Duration LONGEST_HOLD = Duration.ofSeconds(30);

    /**
     * Removing a finalizer costs the API server as much as a create. So for a pod that has not started, the removal
     * waits until no pod with our finalizer has changed for this long. It then does not compete with creating and
     * binding pods.
     */
    private static final Duration QUIET_PERIOD = Duration.ofMillis(100);

    private static final Duration LONGEST_DELAY = Duration.ofSeconds(10);

    /** Limits delayed removals, so that a short lull in a burst does not put many of them ahead of the next creates. */
    private static final int MAX_DELAYED_AT_ONCE = 2;

    private static final Duration RETRY_AFTER = Duration.ofSeconds(2);
    private static final Logger LOG = LoggerFactory.getLogger(FinalizerRemover.class);

    private final AgentLoop loop;
    private final WorkerPool workers;
    private final MemberCluster cluster;
    private final Set<String> releasing = new HashSet<>();
    private final Set<String> held = new HashSet<>();

    /** By UID, the oldest first. */
    private final Map<String, Delayed> delayed = new LinkedHashMap<>();

    private final CoalescedTask wakeup;
    private Instant quietAt = Instant.MIN;

    /** How many removals have failed, and wait to be tried again. */
    private int awaitingRetry;

    private record Delayed(ObservedMetadata pod, Instant until) {}

    FinalizerRemover(AgentLoop loop, WorkerPool workers, MemberCluster cluster) {
        this.wakeup = new CoalescedTask(loop, this::releaseDelayed);
        this.loop = loop;
        this.workers = workers;
        this.cluster = cluster;
    }

    /** {@code stored} has the digests of the Pods that the server has stored as created. */
    void objectChanged(ObservedObject object, Set<String> stored) {
        ObservedMetadata metadata = object.metadata();
        if (!(object instanceof ObservedPod pod) || !metadata.finalizers().contains(DocumentRenderer.FINALIZER)) {
            delayed.remove(metadata.uid());
            return;
        }
        quietAt = loop.now().plus(QUIET_PERIOD);
        boolean isStored = stored.contains(metadata.digest());
        if (isStored && !metadata.terminating() && pod.phase().equals("Pending")) {
            delayed.merge(
                    metadata.uid(),
                    new Delayed(metadata, loop.now().plus(LONGEST_DELAY)),
                    (first, latest) -> new Delayed(metadata, first.until()));
            wakeup.at(quietAt);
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

    void objectDeleted(ObservedObject object) {
        held.remove(object.metadata().uid());
        delayed.remove(object.metadata().uid());
    }

    private void releaseDelayed() {
        while (!delayed.isEmpty()) {
            Delayed oldest = delayed.values().iterator().next();
            Instant due = releasing.size() - awaitingRetry < MAX_DELAYED_AT_ONCE
                    ? Collections.min(List.of(quietAt, oldest.until()))
                    : oldest.until();
            if (due.isAfter(loop.now())) {
                wakeup.at(due);
                return;
            }
            release(oldest.pod());
        }
    }

    private void release(ObservedMetadata pod) {
        delayed.remove(pod.uid());
        if (releasing.add(pod.uid())) {
            workers.run(
                    () -> {
                        cluster.removeFinalizer(pod);
                        return () -> {
                            releasing.remove(pod.uid());
                            releaseDelayed();
                        };
                    },
                    e -> tryAgainLater(pod, e));
        }
    }

    private void tryAgainLater(ObservedMetadata pod, RuntimeException cause) {
        awaitingRetry++;
        releaseDelayed();
        loop.postAfter(RETRY_AFTER, () -> {
            LOG.debug("Trying again to release pod {}/{}: {}", pod.namespace(), pod.name(), cause.getMessage());
            awaitingRetry--;
            releasing.remove(pod.uid());
            release(pod);
        });
    }
}
