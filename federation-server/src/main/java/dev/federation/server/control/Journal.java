package dev.federation.server.control;

import static java.util.Objects.requireNonNull;

import dev.federation.server.lifecycle.Event;
import dev.federation.server.lifecycle.Note;
import dev.federation.server.lifecycle.Transition;
import dev.federation.server.lifecycle.Workload;
import dev.federation.server.scheduling.fleet.NamespaceTerms;
import dev.federation.server.scheduling.fleet.Registration;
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
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gathers what the present turn changes. Several changes to one thing become one. */
final class Journal {
    private final Set<String> unregistered = new HashSet<>();
    private final Map<String, Registration> registered = new LinkedHashMap<>();
    private final Set<Member> standings = new LinkedHashSet<>();
    private final Set<CheckDefinition.Key> undefined = new HashSet<>();
    private final Map<CheckDefinition.Key, CheckDefinition> defined = new LinkedHashMap<>();
    private final Map<String, NamespaceTerms> namespaces = new LinkedHashMap<>();
    private final Map<UUID, Entry> workloads = new LinkedHashMap<>();
    private final List<Occurrence> occurrences = new ArrayList<>();
    private final List<Runnable> deliveries = new ArrayList<>();
    private final CommitNumbers numbers;
    private @Nullable String restoreEvidence;
    private long version;

    private static final class Entry {
        final @Nullable Workload before;
        final List<Note> notes = new ArrayList<>();
        final Map<Integer, Event.Submitted> submissions = new HashMap<>();
        final Map<Integer, byte[]> manifests = new HashMap<>();
        Workload after;
        boolean gone;

        Entry(@Nullable Workload before, Workload after) {
            this.before = before;
            this.after = after;
        }
    }

    Journal(CommitNumbers numbers) {
        this.numbers = numbers;
    }

    void noticedRestore(String evidence) {
        restoreEvidence = evidence;
    }

    void resumeAt(long lastVersion) {
        version = lastVersion;
    }

    void registered(Registration registration) {
        registered.put(registration.name(), registration);
    }

    void unregistered(Member member) {
        unregistered.add(member.name());
        registered.remove(member.name());
        standings.remove(member);
    }

    void standingOf(Member member) {
        standings.add(member);
    }

    void defined(CheckDefinition definition) {
        defined.put(definition.key(), definition);
    }

    void undefined(CheckDefinition.Key key) {
        undefined.add(key);
        defined.remove(key);
    }

    void agreed(NamespaceTerms terms) {
        namespaces.put(terms.namespace(), terms);
    }

    /** Whether a member has been registered or changed in this turn, or has had its standing stored. */
    boolean hasNewsOfMembers() {
        return !(registered.isEmpty() && unregistered.isEmpty() && standings.isEmpty());
    }

    void changed(@Nullable Workload before, Transition transition) {
        Workload last = transition.next() == null ? requireNonNull(before) : transition.next();
        Entry entry = workloads.computeIfAbsent(last.id(), unused -> new Entry(before, last));
        entry.after = last;
        entry.gone = transition.next() == null;
        entry.notes.addAll(transition.notes());
    }

    /** Keeps the revision that the workload has just been given, with its documents. */
    void submitted(Workload workload, Event.Submitted submission, byte[] encrypted) {
        Entry entry = requireNonNull(workloads.get(workload.id()));
        entry.submissions.put(workload.revision().number(), submission);
        entry.manifests.put(workload.revision().number(), encrypted);
    }

    /** Gives the workload as this turn leaves it, to be asked only after the turn. */
    Supplier<Workload> outcomeOf(Workload workload) {
        Entry entry = workloads.get(workload.id());
        return () -> entry == null ? workload : entry.after;
    }

    void occurred(Occurrence occurrence) {
        occurrences.add(occurrence);
    }

    void deliver(Runnable delivery) {
        deliveries.add(delivery);
    }

    List<WorkloadChange> takeWorkloads() {
        List<WorkloadChange> changes = new ArrayList<>();
        for (Entry entry : workloads.values()) {
            changes.add(new WorkloadChange(
                    entry.before, entry.after, entry.gone, ++version, entry.notes, entry.submissions, entry.manifests));
        }
        workloads.clear();
        return changes;
    }

    Changes close(List<WorkloadChange> workloadChanges, Instant now) {
        boolean stores = restoreEvidence != null
                || hasNewsOfMembers()
                || !(undefined.isEmpty() && defined.isEmpty() && namespaces.isEmpty() && workloadChanges.isEmpty());
        Changes changes = new Changes(
                stores ? numbers.next() : null,
                restoreEvidence,
                Set.copyOf(unregistered),
                List.copyOf(registered.values()),
                standings.stream().map(member -> member.standing(now)).toList(),
                Set.copyOf(undefined),
                List.copyOf(defined.values()),
                List.copyOf(namespaces.values()),
                workloadChanges,
                List.copyOf(occurrences),
                List.copyOf(deliveries));
        restoreEvidence = null;
        unregistered.clear();
        registered.clear();
        standings.clear();
        undefined.clear();
        defined.clear();
        namespaces.clear();
        occurrences.clear();
        deliveries.clear();
        return changes;
    }
}
