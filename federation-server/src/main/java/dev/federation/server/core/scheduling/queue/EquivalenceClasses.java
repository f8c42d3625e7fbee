package dev.federation.server.core.scheduling.queue;

import dev.federation.server.core.scheduling.Rejection;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sorts the queued workloads into equivalence classes, and activates a class when its members change. */
final class EquivalenceClasses {
    private final Map<SchedulingKey, EquivalenceClass> classes = new HashMap<>();
    private final Map<UUID, Entry> entries = new HashMap<>();
    private final ActiveQueue active;
    private final UnschedulableGroups groups;
    private final UnschedulableWorkloads unschedulable;

    /** The parked classes in which some workloads still have an old message. */
    private final Set<EquivalenceClass> partlyNotified = new LinkedHashSet<>();

    record Entry(QueuedWorkload workload, EquivalenceClass eqClass) {}

    EquivalenceClasses(ActiveQueue active, UnschedulableGroups groups, UnschedulableWorkloads unschedulable) {
        this.active = active;
        this.groups = groups;
        this.unschedulable = unschedulable;
    }

    boolean isEmpty() {
        return classes.isEmpty();
    }

    int workloadCount() {
        return entries.size();
    }

    @Nullable
    Entry entryOf(UUID id) {
        return entries.get(id);
    }

    Stream<QueuedWorkload> workloads() {
        return entries.values().stream().map(Entry::workload);
    }

    void add(QueuedWorkload workload) {
        Entry known = entries.get(workload.id());
        if (known == null || !known.workload().equals(workload)) {
            remove(workload.id());
            join(workload, SchedulingKey.of(workload, false));
        }
    }

    void remove(UUID id) {
        Entry entry = entries.remove(id);
        if (entry == null) {
            return;
        }
        EquivalenceClass eqClass = entry.eqClass();
        boolean wasActive = active.remove(eqClass) || groups.remove(eqClass);
        eqClass.workloads.remove(entry.workload());
        eqClass.toNotify.remove(id);
        if (eqClass.workloads.isEmpty()) {
            classes.remove(eqClass.key);
            partlyNotified.remove(eqClass);
            unschedulable.forget(eqClass);
        } else if (wasActive) {
            active.add(eqClass);
        }
    }

    void activate(EquivalenceClass eqClass) {
        groups.remove(eqClass);
        active.add(eqClass);
    }

    void refresh(int most) {
        List<EquivalenceClass> notified = partlyNotified.stream().limit(most).toList();
        notified.forEach(partlyNotified::remove);
        notified.forEach(this::activate);
        groups.outdated(most - notified.size()).forEach(this::activate);
    }

    /** Parks the class, and returns the workloads that are to get the message now. */
    List<UUID> park(EquivalenceClass eqClass, boolean overQuota, String why) {
        unschedulable.park(eqClass, overQuota);
        List<UUID> notified = eqClass.announce(why);
        if (eqClass.hasStaleMessages()) {
            partlyNotified.add(eqClass);
        }
        return notified;
    }

    /**
     * Records the rejections, and returns the class to park. A workload that fails because of its object names moves to
     * a class of its own, so that it does not block the others.
     */
    EquivalenceClass withRejections(EquivalenceClass eqClass, Map<String, Rejection> rejections) {
        EquivalenceClass parked = eqClass;
        if (eqClass.key.uniqueTo() == null
                && rejections.values().stream().anyMatch(rejection -> rejection.cause() == Rejection.Cause.NAMES)) {
            QueuedWorkload workload = eqClass.first();
            remove(workload.id());
            parked = join(workload, SchedulingKey.of(workload, true));
            parked.rejections.putAll(eqClass.rejections);
        }
        parked.rejections.putAll(rejections);
        return parked;
    }

    private EquivalenceClass join(QueuedWorkload workload, SchedulingKey key) {
        EquivalenceClass eqClass = classes.computeIfAbsent(key, EquivalenceClass::new);
        if (!eqClass.workloads.isEmpty()) {
            active.remove(eqClass);
            groups.remove(eqClass);
        }
        eqClass.workloads.add(workload);
        eqClass.toNotify.add(workload.id());
        active.add(eqClass);
        entries.put(workload.id(), new Entry(workload, eqClass));
        return eqClass;
    }
}
