package dev.federation.agent.reconcile.repair;

import dev.federation.agent.cache.ObservedController;
import dev.federation.agent.cache.ObservedObject;
import dev.federation.agent.cache.WarningEvent;
import dev.federation.agent.loop.CoalescedTask;
import dev.federation.agent.reconcile.observe.ReportedEvents;
import dev.federation.agent.reconcile.shared.AttemptMemory;
import dev.federation.agent.reconcile.shared.ReconcileContext;
import dev.federation.agent.reconcile.shared.RepairRules;
import dev.federation.agent.reconcile.shared.ResourceCatalog;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Delegation.Item;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides, on the loop, which of a service's objects {@link ObjectRepairer} should check, and reports what was put
 * back.
 */
public final class RepairQueue {
    private static final Logger LOG = LoggerFactory.getLogger(RepairQueue.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);
    private static final Duration RETRY_AFTER = Duration.ofSeconds(2);

    /**
     * The pause between repairs of an object doubles each time. It starts over if nobody touches the object for this
     * long after a pause.
     */
    private static final Duration PAUSE_RESETS_AFTER = Duration.ofMinutes(1);

    private final AttemptId id;
    private final ReconcileContext context;
    private final AttemptMemory memory;
    private final CoalescedTask reviews;
    private final ReportedEvents reportedEvents = new ReportedEvents();
    private Map<ObjectRef, Entry> entries = Map.of();

    private static final class Entry {
        Item item;
        Runnable stopWatching = () -> {};
        boolean watched;
        boolean needsCheck;
        String stamp = "";
        String failure = "";
        Duration pause = Duration.ZERO;
        Instant pausedUntil = Instant.MIN;
        Instant notBefore = Instant.MIN;

        Entry(Item item) {
            this.item = item;
        }
    }

    public RepairQueue(AttemptId id, ReconcileContext context, AttemptMemory memory, CoalescedTask reviews) {
        this.id = id;
        this.context = context;
        this.memory = memory;
        this.reviews = reviews;
    }

    /** Tracks these items from now on, and no others. */
    public void track(List<Item> items) {
        Map<ObjectRef, Entry> next = new LinkedHashMap<>();
        for (Item item : items) {
            Entry object = Optional.ofNullable(entries.get(item.ref())).orElseGet(() -> new Entry(item));
            if (!object.item.digest().equals(item.digest())) {
                object.pausedUntil = Instant.MIN;
                object.notBefore = Instant.MIN;
            }
            object.item = item;
            next.put(item.ref(), object);
        }
        entries.forEach((ref, object) -> {
            if (!next.containsKey(ref)) {
                object.stopWatching.run();
            }
        });
        entries = next;
        recheckAll();
    }

    public void recheckAll() {
        entries.values().forEach(object -> object.needsCheck = true);
    }

    /** Marks a controller for a check if it was edited or deleted. A change of only its status needs none. */
    public void objectChanged(ObservedObject observed, boolean gone) {
        if (observed instanceof ObservedController controller) {
            Entry object =
                    entries.get(controller.kind().named(controller.metadata().name()));
            if (object != null && (gone || !object.stamp.equals(controller.editStamp()))) {
                object.stamp = gone ? "" : controller.editStamp();
                object.needsCheck = true;
            }
        }
    }

    /** The objects to check now, in the order of their creation. The caller must pass each result to {@link #done}. */
    public List<Item> takeDue(String namespace) {
        List<Item> due = new ArrayList<>();
        for (Entry object : entries.values()) {
            if (object.item.tenure() != Delegation.Tenure.HELD && !memory.uids.containsKey(object.item.ref())) {
                continue; // The object has never been created, so there is nothing to put back.
            }
            watchCompanion(namespace, object);
            if (object.needsCheck && context.loop().now().isBefore(object.notBefore)) {
                reviews.at(object.notBefore);
            } else if (object.needsCheck) {
                object.needsCheck = false;
                due.add(object.item);
            }
        }
        return due;
    }

    public void done(List<Item> items, List<ObjectRepairer.Result> results) {
        for (int i = 0; i < items.size(); i++) {
            done(items.get(i), results.get(i));
        }
    }

    private void done(Item item, ObjectRepairer.Result result) {
        Entry object = entries.get(item.ref());
        if (object == null) {
            return;
        }
        Instant now = context.loop().now();
        if (result == ObjectRepairer.Result.INTACT) {
            object.failure = "";
            return;
        }
        // Check again even after a repair. If the object lost its marks again before the watch showed them, no watch
        // event would follow.
        object.needsCheck = true;
        if (result == ObjectRepairer.Result.LATER) {
            object.notBefore = now.plus(RETRY_AFTER);
            return;
        }
        object.pause = now.isAfter(object.pausedUntil.plus(PAUSE_RESETS_AFTER))
                ? FIRST_PAUSE
                : Collections.min(List.of(object.pause.multipliedBy(2), LONGEST_PAUSE));
        object.pausedUntil = now.plus(object.pause);
        object.notBefore = object.pausedUntil;
    }

    public void failed(List<Item> items, RuntimeException e) {
        LOG.atError().addKeyValue("workloadId", id.workload()).setCause(e).log("Attempt {} cannot be looked after", id);
        items.forEach(item -> done(item, ObjectRepairer.Result.REFUSED));
    }

    /** Sends the events that the passes have added. A failure that repeats is sent once. */
    public void report() {
        for (WarningEvent note = memory.pendingEvents.poll(); note != null; note = memory.pendingEvents.poll()) {
            Entry object = entries.get(note.object());
            String message = note.cause().message();
            if (note.cause().reason().equals(RepairRules.PUT_BACK)) {
                context.countRepair().run();
            } else if (note.cause().reason().equals(RepairRules.PUT_BACK_FAILED)) {
                if (object == null || object.failure.equals(message)) {
                    continue;
                }
                object.failure = message;
            }
            LOG.atInfo().addKeyValue("workloadId", id.workload()).log("{} {}", note.object(), message);
            reportedEvents.admit(id, note, context.loop().now()).ifPresent(context.outbox()::put);
        }
    }

    public void resume() {
        reportedEvents.all().forEach(context.outbox()::put);
    }

    private void watchCompanion(String namespace, Entry object) {
        ObjectRef ref = object.item.ref();
        ResourceCatalog catalog = context.cluster().catalog().get();
        if (object.watched || RunnableKind.of(ref).isPresent() || !catalog.allows(namespace, ref)) {
            return;
        }
        catalog.find(ref).ifPresent(type -> {
            object.watched = true;
            String scope = catalog.spansNamespaces() ? "" : namespace;
            object.stopWatching = context.companionWatches().watch(type, scope, namespace, ref.name(), () -> {
                object.needsCheck = true;
                reviews.soon();
            });
        });
    }
}
