package dev.federation.agent.reconcile.shared;

import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.cache.WarningEvent;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.Delegation;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import tools.jackson.databind.JsonNode;

/** What this process remembers of an attempt beyond what the cluster shows now. Both the loop and the passes use it. */
public final class AttemptMemory {
    /** Digests of the runnables that were created. A Pod or Job with such a digest is never created again. */
    public final Set<String> created = ConcurrentHashMap.newKeySet();

    /** Digests of created runnables that a live read did not find. A service may have been put back since. */
    public final Set<String> vanished = ConcurrentHashMap.newKeySet();

    /** Digests of the Pods and Jobs that a withdrawal deleted before any of their pods was bound. */
    public final Set<String> withdrawn = ConcurrentHashMap.newKeySet();

    /** By a finished Job's digest, its pods as a live read showed them after it finished. */
    public final Map<String, List<ObservedPod>> finalPods = new ConcurrentHashMap<>();

    /** For each create that got no answer, the time after which it can no longer take effect. */
    public final Map<ObjectRef, Instant> unansweredCreates = new ConcurrentHashMap<>();

    /**
     * The same deadline, for an unanswered create that no read can resolve: the object that a read finds may come from
     * another create, while this one is still in flight.
     */
    final Map<ObjectRef, Instant> duplicateCreates = new ConcurrentHashMap<>();

    /**
     * The same deadline, for a create that the agent's previous process may or may not have sent. An entry is removed
     * when a read finds the object.
     */
    public final Map<ObjectRef, Instant> preRestartCreates = new ConcurrentHashMap<>();

    /** By an object's id, the item that the object was last known to be written from. */
    public final Map<String, Delegation.Item> written = new ConcurrentHashMap<>();

    /** The runnables whose replicas an autoscaler decided when they were last read. */
    public final Set<ObjectRef> autoscaled = ConcurrentHashMap.newKeySet();

    /** When we suspended a CronJob in order to remove it. */
    public final Map<ObjectRef, Instant> suspendedAt = new ConcurrentHashMap<>();

    /** By revision, the UIDs of the CronJobs' runs that were active when that revision became available. */
    public final Map<Integer, Set<String>> earlierRuns = new ConcurrentHashMap<>();

    /**
     * The UIDs of companions and services. They link events to the attempt, and identify an object that lost its marks.
     */
    public final Map<ObjectRef, String> uids = new ConcurrentHashMap<>();

    /** The digest and the resource version with which an object last needed no repair. */
    public final Map<ObjectRef, String> intact = new ConcurrentHashMap<>();

    /** Events about repairs, which the loop has yet to report. */
    public final Queue<WarningEvent> pendingEvents = new ConcurrentLinkedQueue<>();

    /** By UID, the generation that our last patch gave an object. */
    final Map<String, Long> generations = new ConcurrentHashMap<>();

    /** Whether any pod of the attempt's Pods and Jobs is or was bound. */
    public final AtomicBoolean everBound = new AtomicBoolean();

    /** Whether a withdrawal may have deleted something. If so, it can no longer report that it kept the attempt. */
    public final AtomicBoolean withdrawing = new AtomicBoolean();

    /** Whether a create's result is unknown, and no read has been answered since. */
    public final AtomicBoolean awaitsReadAfterCreate = new AtomicBoolean();

    /** Whether the attempt still held its room when it was allowed. This stays true after it gives the room up. */
    public final AtomicBoolean allowed = new AtomicBoolean();

    /** Until when a quota may still count stand-ins that are gone. */
    public final AtomicReference<Instant> quotaSettlesBy = new AtomicReference<>(Instant.MIN);

    /**
     * Records the UID that a live read found. An earlier object of that name is gone, even if the watch still shows it.
     */
    public void recordUid(ObjectRef ref, String uid) {
        String earlier = uids.put(ref, uid);
        if (earlier != null && !earlier.equals(uid)) {
            generations.put(earlier, Long.MAX_VALUE);
        }
    }

    public void recordGeneration(JsonNode object) {
        generations.put(
                ObservedMetadata.of(object).uid(),
                object.at("/metadata/generation").longValue(0));
    }

    /**
     * Whether the watch has not shown our last write yet. The digest cannot tell, since a rollback reuses an old
     * digest.
     */
    public boolean isAheadOf(ObservedController controller) {
        return controller.generation()
                < generations.getOrDefault(controller.metadata().uid(), 0L);
    }

    /** Forgets the objects that a new revision has dropped, and notes which documents the cluster has. */
    public void orderReceived(Delegation delegation) {
        List<ObjectRef> refs =
                delegation.objects().stream().map(Delegation.Item::ref).toList();
        uids.keySet().retainAll(refs);
        intact.keySet().retainAll(refs);
        autoscaled.retainAll(refs);
        earlierRuns.keySet().retainAll(Set.of(delegation.revision()));
        written.keySet()
                .retainAll(AttemptOrder.allObjects(delegation).stream()
                        .map(ObjectRef::id)
                        .toList());
        delegation.objects().stream()
                .filter(item -> item.tenure() == Delegation.Tenure.HELD)
                .forEach(item -> written.put(item.ref().id(), item));
    }

    /** Forgets the documents that a new revision has replaced. */
    public void keepOnly(Set<String> digests) {
        created.retainAll(digests);
        vanished.retainAll(digests);
        finalPods.keySet().retainAll(digests);
    }
}
