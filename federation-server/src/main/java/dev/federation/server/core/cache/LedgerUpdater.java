package dev.federation.server.core.cache;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.label.LabelSelector;
import dev.federation.server.core.fleet.Fleet;
import dev.federation.server.core.fleet.Member;
import dev.federation.server.core.scheduling.Rejection;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.fit.Wanted;
import dev.federation.server.core.scheduling.queue.NamespaceQuotas;
import dev.federation.server.core.scheduling.queue.SchedulingQueue;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps each cluster's ledger, names and Services, and each namespace's account, in step with the workloads. */
public final class LedgerUpdater {
    private final Fleet fleet;
    private final NamespaceQuotas quotas;
    private final SchedulingQueue queue;

    /** What one attempt takes up in its cluster. */
    private record AttemptUsage(
            List<NamedObject> objects, Map<PodFact.Owner, Wanted> pods, List<LabelSelector> services) {
        static AttemptUsage of(UUID workload, @Nullable Attempt attempt) {
            return attempt == null
                    ? new AttemptUsage(List.of(), Map.of(), List.of())
                    : new AttemptUsage(
                            attempt.objects(),
                            LedgerEntries.pods(workload, attempt),
                            attempt.takesRoom() ? attempt.spec().services() : List.of());
        }
    }

    public LedgerUpdater(Fleet fleet, NamespaceQuotas quotas, SchedulingQueue queue) {
        this.quotas = quotas;
        this.fleet = fleet;
        this.queue = queue;
    }

    void update(@Nullable Workload before, @Nullable Workload after) {
        Workload workload = after == null ? requireNonNull(before) : after;
        Map<String, Attempt> was = byCluster(before);
        Map<String, Attempt> is = byCluster(after);

        boolean costChanged = false;
        for (String cluster : Stream.concat(was.keySet().stream(), is.keySet().stream())
                .distinct()
                // A cluster may be removed while a workload in it is set aside.
                .filter(name -> after != null || fleet.find(name).isPresent())
                .toList()) {
            Attempt attempt = is.get(cluster);
            awaitRevision(fleet.get(cluster).cluster, workload, attempt);
            if (!Objects.equals(was.get(cluster), attempt)) {
                Member member = fleet.get(cluster);
                if (attempt == null) {
                    member.removeWorkload(workload.id());
                } else {
                    member.attemptChanged(workload.id(), attempt.mayRun() && attempt.eviction() != null);
                }
                AttemptUsage old = AttemptUsage.of(workload.id(), was.get(cluster));
                AttemptUsage present = AttemptUsage.of(workload.id(), attempt);
                update(member.cluster, workload.key(), old, present);
                costChanged |= !old.pods().equals(present.pods())
                        || !sameOrder(was.get(cluster), attempt)
                        || hasDaemonSet(attempt);
            }
        }
        if (costChanged) {
            charge(workload, is.values());
        }
    }

    /** Throws if the workload is in a cluster that is not registered. */
    void requireClusters(Workload workload) {
        byCluster(workload).keySet().forEach(fleet::get);
    }

    /** Takes the workload off the members' lists, and returns those members' names. The ledgers keep its room. */
    Set<String> unlist(UUID id) {
        Set<String> clusters = new HashSet<>();
        for (Member member : fleet.all()) {
            if (member.removeWorkload(id)) {
                clusters.add(member.name());
            }
        }
        return clusters;
    }

    private static boolean sameOrder(@Nullable Attempt one, @Nullable Attempt other) {
        return one != null && other != null && one.order().equals(other.order());
    }

    /** A DaemonSet's charge depends on the cluster's nodes, and its status changes whenever they do. */
    private static boolean hasDaemonSet(@Nullable Attempt attempt) {
        return attempt != null
                && attempt.spec().podSets().stream().anyMatch(pods -> pods.kind() == RunnableKind.DAEMON_SET);
    }

    private void charge(Workload workload, Collection<Attempt> attempts) {
        String namespace = workload.key().namespace();
        if (quotas.charge(namespace, workload.id(), QuotaCharges.of(workload.id(), attempts, fleet))) {
            queue.wakeNamespace(namespace);
        }
    }

    /** Computes the workload's quota charge again, because a cluster's nodes or pod defaults may have changed. */
    void chargeAgain(Workload workload) {
        if (quotas.terms(workload.key().namespace()).hasQuota()) {
            charge(workload, byCluster(workload).values());
        }
    }

    private void awaitRevision(Cluster cluster, Workload workload, @Nullable Attempt attempt) {
        Set<NamedObject> next = attempt == null
                ? Set.of()
                : LedgerEntries.namesFor(
                        workload, attempt, cluster.registration().labels());
        if (cluster.names().await(workload.key().namespace(), workload.key().name(), next)) {
            queue.wake(cluster.name(), Rejection.Cause.NAMES);
        }
    }

    private static Map<String, Attempt> byCluster(@Nullable Workload workload) {
        Map<String, Attempt> attempts = new LinkedHashMap<>();
        if (workload != null) {
            workload.existing().forEach(attempt -> attempts.put(attempt.cluster(), attempt));
        }
        return attempts;
    }

    private void update(Cluster cluster, WorkloadKey key, AttemptUsage before, AttemptUsage after) {
        if (!before.objects().equals(after.objects())) {
            cluster.names().remove(key.namespace(), key.name(), before.objects());
            cluster.names().add(key.namespace(), key.name(), after.objects());
            queue.wake(cluster.name(), Rejection.Cause.NAMES);
        }
        if (!before.services().equals(after.services())) {
            cluster.declareServices(key.namespace(), key.name(), after.services());
            queue.wake(cluster.name(), Rejection.Cause.PEERS);
        }
        if (!before.pods().equals(after.pods())) {
            before.pods().keySet().stream()
                    .filter(owner -> !after.pods().containsKey(owner))
                    .forEach(cluster.ledger()::release);
            after.pods().forEach(cluster.ledger()::want);
            queue.wake(cluster.name(), Rejection.Cause.PEERS);
            // Room can have been freed only if the attempt had pods before.
            if (!before.pods().isEmpty()) {
                queue.wake(cluster.name(), Rejection.Cause.NODES);
            }
        }
    }
}
