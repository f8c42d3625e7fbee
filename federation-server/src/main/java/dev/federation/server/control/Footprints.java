package dev.federation.server.control;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.PodFact;
import dev.federation.api.label.LabelSelector;
import dev.federation.server.lifecycle.Attempt;
import dev.federation.server.lifecycle.Needs;
import dev.federation.server.lifecycle.Workload;
import dev.federation.server.lifecycle.WorkloadKey;
import dev.federation.server.scheduling.Rejection;
import dev.federation.server.scheduling.fit.Wanted;
import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.NamedObject;
import dev.federation.server.scheduling.queue.WorkQueue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps each cluster's ledger, names and Services in step with the workloads that are there. */
final class Footprints {
    private final Fleet fleet;
    private final WorkQueue queue;

    /** What one attempt takes up in its cluster. */
    private record Footprint(
            boolean present, List<NamedObject> objects, Map<PodFact.Owner, Wanted> pods, List<LabelSelector> services) {
        static Footprint of(@Nullable Workload workload, String cluster) {
            return Optional.ofNullable(workload)
                    .flatMap(known -> known.presenceIn(cluster)
                            .map(attempt -> new Footprint(
                                    true,
                                    attempt.order().objects(),
                                    Needs.pods(known.id(), attempt),
                                    attempt.takesRoom()
                                            ? attempt.order()
                                                    .revision()
                                                    .content()
                                                    .services()
                                            : List.of())))
                    .orElse(new Footprint(false, List.of(), Map.of(), List.of()));
        }
    }

    Footprints(Fleet fleet, WorkQueue queue) {
        this.fleet = fleet;
        this.queue = queue;
    }

    void update(@Nullable Workload before, @Nullable Workload after) {
        Workload workload = after == null ? requireNonNull(before) : after;
        Stream.concat(Stream.ofNullable(before), Stream.ofNullable(after))
                .flatMap(either -> either.presences().stream())
                .map(Attempt::cluster)
                .distinct()
                .forEach(cluster -> update(
                        fleet.get(cluster), workload, Footprint.of(before, cluster), Footprint.of(after, cluster)));
    }

    private void update(Member member, Workload workload, Footprint before, Footprint after) {
        Cluster cluster = member.cluster;
        WorkloadKey key = workload.key();
        if (after.present()) {
            member.workloads.add(workload.id());
        } else {
            member.workloads.remove(workload.id());
        }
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
            // A new hold makes no room.
            if (!before.pods().isEmpty()) {
                queue.wake(cluster.name(), Rejection.Cause.NODES);
            }
        }
    }
}
