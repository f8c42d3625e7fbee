package dev.federation.server.core.cache;

import dev.federation.api.rest.Phase;
import dev.federation.server.core.workload.PendingReason;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;

/** Counts the unfinished workloads as they change, so that reading the counts costs the same however many there are. */
public final class WorkloadCounts {
    private final Map<Phase, Integer> phases = new EnumMap<>(Phase.class);
    private final Map<String, NavigableSet<Waiter>> queues = new HashMap<>();
    private final Map<String, Integer> pendingByNamespace = new HashMap<>();
    private final Map<UUID, Phase> countedIn = new HashMap<>();
    private int halted;

    private record Waiter(Instant since, UUID workload) {}

    /** The workloads that wait for one reason. */
    public record Queue(int depth, Duration oldest) {}

    WorkloadCounts() {}

    public int count(Phase phase) {
        return phases.getOrDefault(phase, 0);
    }

    /** How many workloads have a rollout that is halted now. */
    public int halted() {
        return halted;
    }

    /** The reason is one of {@link PendingReason#REASONS}. */
    public Queue queue(String reason, Instant now) {
        NavigableSet<Waiter> waiters = waiters(reason);
        return new Queue(
                waiters.size(),
                waiters.isEmpty()
                        ? Duration.ZERO
                        : Duration.between(waiters.first().since(), now));
    }

    /** How many of the namespace's workloads wait, for whatever reason. */
    public int pendingIn(String namespace) {
        return pendingByNamespace.getOrDefault(namespace, 0);
    }

    public Stream<String> namespacesThatWait() {
        return pendingByNamespace.keySet().stream();
    }

    /** Finished workloads are dropped from memory without a call to {@link #remove}, so they are not counted. */
    void add(Workload workload, Phase phase) {
        if (workload.outcome() == null || workload.deleting()) {
            countedIn.put(workload.id(), phase);
            count(workload, phase, 1);
        }
        waitsFor(workload).ifPresent(reason -> {
            waiters(reason).add(waiter(workload));
            pendingByNamespace.merge(workload.key().namespace(), 1, Integer::sum);
        });
    }

    void remove(Workload workload) {
        Phase phase = countedIn.remove(workload.id());
        if (phase != null) {
            count(workload, phase, -1);
        }
        waitsFor(workload).ifPresent(reason -> {
            waiters(reason).remove(waiter(workload));
            pendingByNamespace.computeIfPresent(
                    workload.key().namespace(), (unused, count) -> count == 1 ? null : count - 1);
        });
    }

    private void count(Workload workload, Phase phase, int change) {
        phases.merge(phase, change, Integer::sum);
        halted += workload.halt() == null ? 0 : change;
    }

    private NavigableSet<Waiter> waiters(String reason) {
        return queues.computeIfAbsent(
                reason,
                unused -> new TreeSet<>(Comparator.comparing(Waiter::since).thenComparing(Waiter::workload)));
    }

    private static Waiter waiter(Workload workload) {
        return new Waiter(workload.queue().since(), workload.id());
    }

    /** Which of {@link PendingReason#REASONS} keeps its latest revision from going to a cluster, if any does. */
    public static Optional<String> waitsFor(Workload workload) {
        PendingReason why = workload.queue().why();
        if (workload.isOnHold()) {
            return Optional.empty();
        }
        if (Permits.asked(workload).isPresent()) {
            return Optional.of(PendingReason.CHECKS_PENDING);
        }
        if (!workload.candidates().isEmpty()) {
            return Optional.of(PendingReason.NOT_RESERVED_YET);
        }
        if (why != null && workload.isLive()) {
            return Optional.of(why.reason());
        }
        boolean queued = workload.isLive() && !workload.hasBegun() && workload.halt() == null;
        return queued ? Optional.of(PendingReason.QUEUED) : Optional.empty();
    }
}
