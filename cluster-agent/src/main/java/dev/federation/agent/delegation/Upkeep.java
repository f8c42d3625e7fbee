package dev.federation.agent.delegation;

import dev.federation.agent.inventory.Seen;
import dev.federation.agent.inventory.SeenController;
import dev.federation.agent.inventory.Warning;
import dev.federation.agent.loop.Wakeup;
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

/** Decides, on the loop, which of a service's objects are due for a {@link Repair}, and reports what was put back. */
final class Upkeep {
    private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);
    private static final Duration LATER = Duration.ofSeconds(2);

    /** An object that is left alone this long after its pause is no longer fought over. */
    private static final Duration PEACE = Duration.ofMinutes(1);

    private final AttemptId id;
    private final AttemptContext shared;
    private final History history;
    private final Wakeup reviews;
    private final Observations observations = new Observations();
    private Map<ObjectRef, Kept> kept = Map.of();

    private static final class Kept {
        Item item;
        Runnable unfollow = () -> {};
        boolean followed;
        boolean suspect;
        String stamp = "";
        String failure = "";
        Duration pause = Duration.ZERO;
        Instant pausedUntil = Instant.MIN;
        Instant notBefore = Instant.MIN;

        Kept(Item item) {
            this.item = item;
        }
    }

    Upkeep(AttemptId id, AttemptContext shared, History history, Wakeup reviews) {
        this.id = id;
        this.shared = shared;
        this.history = history;
        this.reviews = reviews;
    }

    /** Keeps these from now on, and no others. */
    void keep(List<Item> items) {
        Map<ObjectRef, Kept> next = new LinkedHashMap<>();
        for (Item item : items) {
            Kept object = Optional.ofNullable(kept.get(item.ref())).orElseGet(() -> new Kept(item));
            if (!object.item.digest().equals(item.digest())) {
                object.pausedUntil = Instant.MIN;
                object.notBefore = Instant.MIN;
            }
            object.item = item;
            next.put(item.ref(), object);
        }
        kept.forEach((ref, object) -> {
            if (!next.containsKey(ref)) {
                object.unfollow.run();
            }
        });
        kept = next;
        suspectAll();
    }

    void suspectAll() {
        kept.values().forEach(object -> object.suspect = true);
    }

    /** The watch shows every change of a controller's status too, and those need no look. */
    void watched(Seen seen, boolean gone) {
        if (seen instanceof SeenController controller) {
            Kept object = kept.get(controller.kind().named(controller.metadata().name()));
            if (object != null && (gone || !object.stamp.equals(controller.stamp()))) {
                object.stamp = gone ? "" : controller.stamp();
                object.suspect = true;
            }
        }
    }

    /** The objects to look at now, in the order of their creation. Each needs a {@link #done}. */
    List<Item> takeDue(String namespace) {
        List<Item> due = new ArrayList<>();
        for (Kept object : kept.values()) {
            if (object.item.tenure() != Delegation.Tenure.HELD && !history.uids.containsKey(object.item.ref())) {
                continue; // It has never been there.
            }
            follow(namespace, object);
            if (object.suspect && shared.loop().now().isBefore(object.notBefore)) {
                reviews.at(object.notBefore);
            } else if (object.suspect) {
                object.suspect = false;
                due.add(object.item);
            }
        }
        return due;
    }

    void done(List<Item> items, List<Repair.Result> results) {
        for (int i = 0; i < items.size(); i++) {
            done(items.get(i), results.get(i));
        }
    }

    private void done(Item item, Repair.Result result) {
        Kept object = kept.get(item.ref());
        if (object == null) {
            return;
        }
        Instant now = shared.loop().now();
        if (result == Repair.Result.INTACT) {
            object.failure = "";
            return;
        }
        // Even what was put back: no watch would tell if it lost its marks again before the watch showed them.
        object.suspect = true;
        if (result == Repair.Result.LATER) {
            object.notBefore = now.plus(LATER);
            return;
        }
        object.pause = now.isAfter(object.pausedUntil.plus(PEACE))
                ? FIRST_PAUSE
                : Collections.min(List.of(object.pause.multipliedBy(2), LONGEST_PAUSE));
        object.pausedUntil = now.plus(object.pause);
        object.notBefore = object.pausedUntil;
    }

    void failed(List<Item> items, RuntimeException e) {
        LOG.atError().addKeyValue("workloadId", id.workload()).setCause(e).log("Attempt {} cannot be looked after", id);
        items.forEach(item -> done(item, Repair.Result.REFUSED));
    }

    /** Tells what the passes have noted. A failure that repeats is told once. */
    void report() {
        for (Warning note = history.notes.poll(); note != null; note = history.notes.poll()) {
            Kept object = kept.get(note.object());
            String message = note.cause().message();
            if (note.cause().reason().equals(RepairRules.PUT_BACK)) {
                shared.putBack().run();
            } else if (note.cause().reason().equals(RepairRules.PUT_BACK_FAILED)) {
                if (object == null || object.failure.equals(message)) {
                    continue;
                }
                object.failure = message;
            }
            LOG.atInfo().addKeyValue("workloadId", id.workload()).log("{} {}", note.object(), message);
            observations.admit(id, note, shared.loop().now()).ifPresent(shared.outbox()::put);
        }
    }

    void resume() {
        observations.all().forEach(shared.outbox()::put);
    }

    private void follow(String namespace, Kept object) {
        ObjectRef ref = object.item.ref();
        Catalog catalog = shared.site().catalog().get();
        if (object.followed || RunnableKind.of(ref).isPresent() || !catalog.allows(namespace, ref)) {
            return;
        }
        catalog.find(ref).ifPresent(type -> {
            object.followed = true;
            String scope = catalog.spansNamespaces() ? "" : namespace;
            object.unfollow = shared.companions().follow(type, scope, namespace, ref.name(), () -> {
                object.suspect = true;
                reviews.soon();
            });
        });
    }
}
