package dev.federation.server.control;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.PodFact;
import dev.federation.server.lifecycle.Attempt;
import dev.federation.server.lifecycle.Needs;
import dev.federation.server.lifecycle.Workload;
import dev.federation.server.lifecycle.WorkloadKey;
import dev.federation.server.scheduling.Rejection;
import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.NamedObject;
import dev.federation.server.scheduling.queue.WorkQueue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps each cluster's ledger and names in step with the workloads that are there. */
final class Footprints {
    private final Fleet fleet;
    private final WorkQueue queue;

    Footprints(Fleet fleet, WorkQueue queue) {
        this.fleet = fleet;
        this.queue = queue;
    }

    /** A workload never moves between clusters in one step: it leaves one before it is placed in another. */
    void update(@Nullable Workload before, @Nullable Workload after) {
        Optional<Attempt> was = Optional.ofNullable(before).flatMap(Workload::presence);
        Optional<Attempt> is = Optional.ofNullable(after).flatMap(Workload::presence);
        Optional<Attempt> either = is.or(() -> was);
        if (either.isEmpty()) {
            return;
        }
        Workload workload = after == null ? requireNonNull(before) : after;
        Member member = fleet.get(either.get().cluster());
        if (is.isPresent()) {
            member.workloads.add(workload.id());
        } else {
            member.workloads.remove(workload.id());
        }
        updateNames(member.cluster, workload.key(), objects(was), objects(is));
        updateHolds(
                member.cluster,
                before == null ? Map.of() : Needs.pods(before),
                after == null ? Map.of() : Needs.pods(after));
    }

    private static List<NamedObject> objects(Optional<Attempt> attempt) {
        return attempt.map(current -> current.order().objects()).orElse(List.of());
    }

    private void updateNames(Cluster cluster, WorkloadKey key, List<NamedObject> before, List<NamedObject> after) {
        if (!before.equals(after)) {
            cluster.names().remove(key.namespace(), key.name(), before);
            cluster.names().add(key.namespace(), key.name(), after);
            if (!before.isEmpty()) {
                queue.wake(cluster.name(), Rejection.Cause.NAMES);
            }
        }
    }

    private void updateHolds(
            Cluster cluster, Map<PodFact.Owner, Needs.Pods> before, Map<PodFact.Owner, Needs.Pods> after) {
        if (before.equals(after)) {
            return;
        }
        before.keySet().stream().filter(owner -> !after.containsKey(owner)).forEach(cluster.ledger()::release);
        after.forEach((owner, pods) -> cluster.ledger().want(owner, pods.template(), pods.count()));
        if (!before.isEmpty()) {
            queue.wake(cluster.name(), Rejection.Cause.NODES);
        }
    }
}
