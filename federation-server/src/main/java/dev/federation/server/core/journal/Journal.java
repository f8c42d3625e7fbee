package dev.federation.server.core.journal;

import static java.util.Objects.requireNonNull;

import dev.federation.server.core.fleet.Member;
import dev.federation.server.core.metrics.MetricEvent;
import dev.federation.server.core.scheduling.cluster.NamespaceTerms;
import dev.federation.server.core.scheduling.cluster.Registration;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.HistoryEntry;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.lifecycle.Lifecycle;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gathers what the present turn changes. Several changes to one thing become one. */
public final class Journal {
    private final Set<String> unregistered = new HashSet<>();
    private final Map<String, Registration> registered = new LinkedHashMap<>();
    private final Set<Member> memberStatuses = new LinkedHashSet<>();
    private final Set<CheckDefinition.Key> undefined = new HashSet<>();
    private final Map<CheckDefinition.Key, CheckDefinition> defined = new LinkedHashMap<>();
    private final Map<String, NamespaceTerms> namespaces = new LinkedHashMap<>();
    private final Map<UUID, Entry> workloads = new LinkedHashMap<>();
    private final List<MetricEvent> metricEvents = new ArrayList<>();
    private final List<Runnable> deliveries = new ArrayList<>();
    private final Map<UUID, LongFunction<SetAsideChange>> setAside = new LinkedHashMap<>();
    private final CommitNumbers numbers;
    private @Nullable String restoreEvidence;
    private long version;
    private long changeCount;

    private static final class Entry {
        final @Nullable Workload before;
        final List<HistoryEntry> history = new ArrayList<>();
        final Map<Integer, Event.Submitted> submissions = new HashMap<>();
        final Map<Integer, byte[]> manifests = new HashMap<>();
        Workload after;
        boolean gone;

        Entry(@Nullable Workload before, Workload after) {
            this.before = before;
            this.after = after;
        }
    }

    public Journal(CommitNumbers numbers) {
        this.numbers = numbers;
    }

    /** Work that changes memory without storing anything calls this first. */
    public void changing() {
        changeCount++;
    }

    /** If work throws and this count has not moved, then memory is as the work found it. */
    public long changeCount() {
        return changeCount;
    }

    public void setAside(UUID id, WorkloadKey key, SetAsideChange.Kind kind, Throwable cause) {
        setAside.put(id, number -> new SetAsideChange(id, key, kind, cause, number));
    }

    public void noticedRestore(String evidence) {
        changing();
        restoreEvidence = evidence;
    }

    /** See {@link CommitNumbers#lastRestore}. */
    public Instant lastRestore() {
        return numbers.lastRestore();
    }

    public void resumeAt(long lastVersion) {
        version = lastVersion;
    }

    public void registered(Registration registration) {
        changing();
        registered.put(registration.name(), registration);
    }

    public void unregistered(Member member) {
        changing();
        unregistered.add(member.name());
        registered.remove(member.name());
        memberStatuses.remove(member);
    }

    public void statusChanged(Member member) {
        changing();
        memberStatuses.add(member);
    }

    public void defined(CheckDefinition definition) {
        changing();
        defined.put(definition.key(), definition);
    }

    public void undefined(CheckDefinition.Key key) {
        changing();
        undefined.add(key);
        defined.remove(key);
    }

    public void namespaceChanged(NamespaceTerms terms) {
        changing();
        namespaces.put(terms.namespace(), terms);
    }

    /** Whether a member has been registered or changed in this turn, or is to have its status stored. */
    public boolean anyMemberChanged() {
        return !(registered.isEmpty() && unregistered.isEmpty() && memberStatuses.isEmpty());
    }

    public void changed(@Nullable Workload before, Lifecycle.Result result) {
        changing();
        Workload last = result.next() == null ? requireNonNull(before) : result.next();
        Entry entry = workloads.computeIfAbsent(last.id(), unused -> new Entry(before, last));
        entry.after = last;
        entry.gone = result.next() == null;
        entry.history.addAll(result.history());
    }

    /** Keeps the revision that the workload has just been given, with its documents. */
    public void submitted(Workload workload, Event.Submitted submission, byte[] encrypted) {
        Entry entry = requireNonNull(workloads.get(workload.id()));
        entry.submissions.put(workload.revision().number(), submission);
        entry.manifests.put(workload.revision().number(), encrypted);
    }

    /** The supplier gives the workload's state at the end of the turn; call it only then. */
    public Supplier<Workload> outcomeOf(Workload workload) {
        Entry entry = workloads.get(workload.id());
        return () -> entry == null ? workload : entry.after;
    }

    public void recordMetric(MetricEvent metric) {
        metricEvents.add(metric);
    }

    public void deliver(Runnable delivery) {
        changing();
        deliveries.add(delivery);
    }

    public List<WorkloadChange> takeWorkloads() {
        List<WorkloadChange> changes = new ArrayList<>();
        for (Entry entry : workloads.values()) {
            changes.add(new WorkloadChange(
                    entry.before,
                    entry.after,
                    entry.gone,
                    ++version,
                    entry.history,
                    entry.submissions,
                    entry.manifests));
        }
        workloads.clear();
        return changes;
    }

    public TurnChanges close(List<WorkloadChange> workloadChanges, Instant now) {
        boolean stores = restoreEvidence != null
                || anyMemberChanged()
                || !(undefined.isEmpty()
                        && defined.isEmpty()
                        && namespaces.isEmpty()
                        && workloadChanges.isEmpty()
                        && setAside.isEmpty());
        TurnChanges changes = new TurnChanges(
                stores ? numbers.next() : null,
                restoreEvidence,
                Set.copyOf(unregistered),
                List.copyOf(registered.values()),
                memberStatuses.stream().map(member -> member.status(now)).toList(),
                Set.copyOf(undefined),
                List.copyOf(defined.values()),
                List.copyOf(namespaces.values()),
                workloadChanges,
                takeSetAside(),
                List.copyOf(metricEvents),
                List.copyOf(deliveries));
        restoreEvidence = null;
        unregistered.clear();
        registered.clear();
        memberStatuses.clear();
        undefined.clear();
        defined.clear();
        namespaces.clear();

        metricEvents.clear();
        deliveries.clear();
        return changes;
    }

    /** Drops these workloads from a closed turn that was not committed, and adds what has been set aside since. */
    public TurnChanges amend(TurnChanges closed, Set<WorkloadKey> dropped) {
        return closed.replacing(dropped::contains, takeSetAside());
    }

    private List<SetAsideChange> takeSetAside() {
        List<SetAsideChange> changes = setAside.values().stream()
                .map(change -> change.apply(++version))
                .toList();
        setAside.clear();
        return changes;
    }
}
