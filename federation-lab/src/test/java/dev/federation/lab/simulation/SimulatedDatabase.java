package dev.federation.lab.simulation;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.Resources;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.fleet.MemberStatus;
import dev.federation.server.core.journal.CheckDefinition;
import dev.federation.server.core.journal.CommitRange;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.scheduling.cluster.NamespaceTerms;
import dev.federation.server.core.scheduling.cluster.Registration;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.store.formats.StoredForm;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What is committed, which is all that survives a crash of the server. */
final class SimulatedDatabase {
    private final Map<String, Registration> registrations = new TreeMap<>();
    private final Map<String, MemberStatus> memberStatuses = new HashMap<>();
    private final Map<CheckDefinition.Key, CheckDefinition> checks = new LinkedHashMap<>();
    private final Map<WorkloadKey, Workload> workloads = new LinkedHashMap<>();
    private final Map<WorkloadKey, Integer> tombstones = new HashMap<>();
    private final Map<String, NamespaceTerms> namespaces = new TreeMap<>();
    private final Map<String, List<Fact>> snapshots = new TreeMap<>();
    private final Map<Long, CommitRange> commits = new TreeMap<>();
    private final Set<UUID> deleted = new HashSet<>();

    SimulatedDatabase backUp() {
        SimulatedDatabase backup = new SimulatedDatabase();
        backup.goBackTo(this);
        return backup;
    }

    void goBackTo(SimulatedDatabase backup) {
        replace(registrations, backup.registrations);
        replace(memberStatuses, backup.memberStatuses);
        replace(checks, backup.checks);
        replace(workloads, backup.workloads);
        replace(tombstones, backup.tombstones);
        replace(namespaces, backup.namespaces);
        replace(snapshots, backup.snapshots);
        replace(commits, backup.commits);
        deleted.clear();
        deleted.addAll(backup.deleted);
    }

    long lastCommit() {
        return commits.values().stream().mapToLong(CommitRange::last).max().orElse(0);
    }

    Map<UUID, Integer> attemptsOnRecord(Set<UUID> ids) {
        return workloads().stream()
                .filter(workload -> ids.contains(workload.id()))
                .collect(Collectors.toMap(Workload::id, Workload::lastAttempt));
    }

    boolean hasDeleted(UUID workload) {
        return deleted.contains(workload);
    }

    Optional<Registration> registration(String cluster) {
        return Optional.ofNullable(registrations.get(cluster));
    }

    boolean hasSeen(String cluster) {
        return memberStatuses
                        .getOrDefault(cluster, MemberStatus.unknown(cluster))
                        .lastSeen()
                != null;
    }

    NamespaceTerms terms(String namespace) {
        return namespaces.getOrDefault(namespace, NamespaceTerms.plain(namespace));
    }

    long quotaMillis(String namespace) {
        return terms(namespace).quota().amounts().getOrDefault(Resources.CPU, Long.MAX_VALUE);
    }

    /** Whether the cluster is registered, with labels that the namespace's selector matches. */
    boolean selects(String namespace, String cluster) {
        return registration(cluster)
                .filter(registration -> terms(namespace).clusterSelector().matches(registration.labels()))
                .isPresent();
    }

    Stream<Workload> workloadsIn(String namespace) {
        return workloads().stream()
                .filter(workload -> workload.key().namespace().equals(namespace));
    }

    Collection<Workload> workloads() {
        return workloads.values();
    }

    Optional<Workload> find(WorkloadKey key) {
        return Optional.ofNullable(workloads.get(key));
    }

    Optional<Workload> find(UUID id) {
        return workloads().stream().filter(workload -> workload.id().equals(id)).findFirst();
    }

    void commit(TurnChanges changes) {
        commits.put(changes.commit().range().first(), changes.commit().range());
        changes.registered().forEach(registration -> registrations.put(registration.name(), registration));
        changes.memberStatuses().forEach(status -> memberStatuses.put(status.cluster(), status));
        changes.defined().forEach(definition -> checks.put(definition.key(), definition));
        changes.namespaces().forEach(terms -> namespaces.put(terms.namespace(), terms));
        for (WorkloadChange change : changes.workloads()) {
            Workload workload = change.after();
            if (change.gone()) {
                workloads.remove(workload.key());
                deleted.add(workload.id());
                tombstones.put(workload.key(), workload.revision().number());
            } else {
                workloads.put(workload.key(), workload);
            }
        }
    }

    void store(String cluster, List<Fact> snapshot) {
        snapshots.put(cluster, snapshot);
    }

    /** The workloads come through their stored form, and in any order, as rows do. */
    void restore(ControlPlane plane, Random random, UnaryOperator<MemberStatus> reading) {
        registrations.forEach((name, registration) -> plane.registry()
                .restore(registration, reading.apply(memberStatuses.getOrDefault(name, MemberStatus.unknown(name)))));
        snapshots.forEach((cluster, facts) -> {
            ClusterModel model = new ClusterModel();
            facts.forEach(model::put);
            plane.snapshots().restore(cluster, model);
        });
        List<Workload> rows = new ArrayList<>(workloads());
        Collections.shuffle(rows, random);
        rows.stream()
                .filter(row -> !row.settled())
                .map(SimulatedDatabase::readBack)
                .forEach(plane.workloads()::restore);
        checks.values().forEach(plane.checks()::restore);
        namespaces.values().forEach(plane.namespaces()::restore);
        commits.values().forEach(plane.recovery()::restore);
    }

    /** Loads a workload that is not in memory, or else the last revision that its name had. */
    void recall(WorkloadKey key, ControlPlane plane) {
        find(key)
                .ifPresentOrElse(
                        plane.workloads()::restore,
                        () -> plane.workloads().restoreName(key, tombstones.getOrDefault(key, 0)));
    }

    private static <K, V> void replace(Map<K, V> table, Map<K, V> rows) {
        table.clear();
        table.putAll(rows);
    }

    private static Workload readBack(Workload workload) {
        return StoredForm.read(StoredForm.write(workload));
    }
}
