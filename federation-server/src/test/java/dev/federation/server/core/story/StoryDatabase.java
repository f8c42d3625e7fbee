package dev.federation.server.core.story;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.fleet.MemberStatus;
import dev.federation.server.core.journal.CheckDefinition;
import dev.federation.server.core.journal.CommitRange;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.scheduling.cluster.NamespaceTerms;
import dev.federation.server.core.scheduling.cluster.Registration;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.store.formats.StoredForm;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** What a {@link Story} has committed. Each workload goes through its stored form, and must come back equal. */
final class StoryDatabase {
    final Map<String, Registration> registrations = new HashMap<>();
    final Map<WorkloadKey, Workload> workloads = new HashMap<>();

    /** By workload, the reasons of its events. */
    final Map<UUID, List<String>> history = new HashMap<>();

    private final Map<String, MemberStatus> memberStatuses = new HashMap<>();
    private final Map<WorkloadKey, Integer> tombstones = new HashMap<>();
    private final Map<WorkloadKey, Optional<String>> keptIn = new HashMap<>();
    private final Map<CheckDefinition.Key, CheckDefinition> checks = new HashMap<>();
    private final Map<String, NamespaceTerms> namespaces = new HashMap<>();
    private final Map<Long, CommitRange> commits = new HashMap<>();

    void restore(ControlPlane plane) {
        registrations.forEach((name, registration) ->
                plane.registry().restore(registration, memberStatuses.getOrDefault(name, MemberStatus.unknown(name))));
        workloads.values().stream().filter(workload -> !workload.settled()).forEach(plane.workloads()::restore);
        checks.values().forEach(plane.checks()::restore);
        namespaces.values().forEach(plane.namespaces()::restore);
        commits.values().forEach(plane.recovery()::restore);
    }

    /** Loads a workload that is not in memory, or else what is left of its name. */
    void recall(WorkloadKey key, ControlPlane plane) {
        if (workloads.containsKey(key)) {
            plane.workloads().restore(workloads.get(key));
        } else {
            plane.workloads().restoreName(key, tombstones.getOrDefault(key, 0));
            keptIn.getOrDefault(key, Optional.empty())
                    .ifPresent(cluster -> plane.workloads().restoreKept(key, cluster));
        }
    }

    void commit(TurnChanges changes) {
        commits.put(changes.commit().range().first(), changes.commit().range());
        registrations.keySet().removeAll(changes.unregistered());
        memberStatuses.keySet().removeAll(changes.unregistered());
        changes.registered().forEach(registration -> registrations.put(registration.name(), registration));
        changes.memberStatuses().forEach(status -> memberStatuses.put(status.cluster(), status));
        changes.namespaces().forEach(terms -> namespaces.put(terms.namespace(), terms));
        checks.keySet().removeAll(changes.undefined());
        changes.defined().forEach(definition -> checks.put(definition.key(), definition));
        changes.workloads().forEach(this::write);
    }

    /** Copies the tables. The result puts the copy back. */
    Runnable backUp() {
        List<Runnable> tables = Stream.of(
                        registrations, memberStatuses, workloads, tombstones, keptIn, checks, namespaces, commits)
                .map(StoryDatabase::backUp)
                .toList();
        return () -> tables.forEach(Runnable::run);
    }

    private void write(WorkloadChange change) {
        Workload workload = change.after();
        change.history()
                .forEach(entry -> history.computeIfAbsent(workload.id(), id -> new ArrayList<>())
                        .add(entry.reason()));
        if (change.gone()) {
            workloads.remove(workload.key());
            tombstones.put(workload.key(), workload.revision().number());
            keptIn.put(workload.key(), workload.keepsObjectsIn());
        } else {
            workloads.put(workload.key(), StoredForm.read(StoredForm.write(workload)));
            assertThat(workloads.get(workload.key())).as("read back").isEqualTo(workload);
        }
    }

    private static <K, V> Runnable backUp(Map<K, V> table) {
        Map<K, V> copy = new HashMap<>(table);
        return () -> {
            table.clear();
            table.putAll(copy);
        };
    }
}
