package dev.federation.server.core.placement;

import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
import dev.federation.server.core.cache.LedgerEntries;
import dev.federation.server.core.cache.WorkloadCache;
import dev.federation.server.core.fleet.Fleet;
import dev.federation.server.core.fleet.Member;
import dev.federation.server.core.scheduling.CycleState;
import dev.federation.server.core.scheduling.Decision;
import dev.federation.server.core.scheduling.Rejection;
import dev.federation.server.core.scheduling.Scheduler;
import dev.federation.server.core.scheduling.cluster.KeptRoom;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.queue.SchedulingQueue;
import dev.federation.server.core.scheduling.queue.TimeBudget;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Keeps small jobs from starving a large one. When work is about to overtake a workload that has waited long, and that
 * would fit the cluster once its Pods and Jobs have ended, the room that frees there is kept for that workload. Nothing
 * is stored: after a restart, the next overtaking does the same.
 */
public final class StarvationGuard {
    /** How long the answer is cached to whether a workload would fit an emptier cluster. */
    private static final Duration TRUSTED_FOR = Duration.ofSeconds(30);

    private static final int TRIED_AT_ONCE = 32;

    private final Fleet fleet;
    private final WorkloadCache workloads;
    private final SchedulingQueue queue;
    private final TimeBudget budget;
    private final Duration reserveAfter;
    private final Map<Member, UUID> keptFor = new LinkedHashMap<>();
    private final Map<Member, Set<UUID>> neverFit = new HashMap<>();
    /** From the queue's unschedulable groups, the first workloads that may fit each member once it is emptier. */
    private final Map<Member, List<UUID>> contenders = new HashMap<>();

    private Instant nextRecheck = Instant.MIN;

    public StarvationGuard(
            Fleet fleet, WorkloadCache workloads, SchedulingQueue queue, TimeBudget budget, Duration reserveAfter) {
        this.budget = budget;
        this.fleet = fleet;
        this.workloads = workloads;
        this.queue = queue;
        this.reserveAfter = reserveAfter;
    }

    /** Returns whether it now keeps room in the chosen cluster, so that the queued workload must be decided again. */
    boolean startsKeepingRoom(QueuedWorkload queued, Decision.Chosen chosen, Instant now) {
        Member member = fleet.get(chosen.cluster().name());
        if (keptFor.containsKey(member)
                || chosen.request().isUpdate()
                || chosen.request().replacement()) {
            return false;
        }
        Set<UUID> misfits = neverFit.computeIfAbsent(member, unused -> new HashSet<>());
        List<UUID> grouped = queue.hasGroups() ? contenders.computeIfAbsent(member, this::firstOfGroups) : List.of();
        List<QueuedWorkload> overtaken =
                new ArrayList<>(queue.overtakenBy(queued, member.name(), now.minus(reserveAfter), grouped));
        overtaken.removeIf(starving ->
                misfits.contains(starving.id()) || clusterOf(starving.id()).isPresent());
        Optional<KeptRoom> room = roomWithinBudget(overtaken, member, misfits);
        if (room.isEmpty()) {
            return false;
        }
        member.cluster.keep(room.get());
        keptFor.put(member, room.get().request().id());
        queue.keptRoomChanged(room.get().request().id());
        // Kept room helps no other workload, but a paused decision must learn of it.
        queue.wake(member.name());
        return true;
    }

    /** Tells a queue that has started afresh for which workloads room is kept. */
    void remindQueue() {
        keptFor.values().forEach(queue::keptRoomChanged);
    }

    Optional<String> clusterOf(UUID workload) {
        return keptFor.entrySet().stream()
                .filter(kept -> kept.getValue().equals(workload))
                .map(kept -> kept.getKey().name())
                .findFirst();
    }

    /** Gives up the room of a workload that no longer waits for it, or would no longer fit. */
    void review(Instant now) {
        boolean afresh = !nextRecheck.isAfter(now);
        if (afresh) {
            nextRecheck = now.plus(TRUSTED_FOR);
            neverFit.clear();
            contenders.clear();
        }
        for (Member member : List.copyOf(keptFor.keySet())) {
            KeptRoom kept = member.cluster.kept().orElseThrow();
            Optional<KeptRoom> room = queue.atFront(kept.request().id())
                    .filter(queued -> fleet.find(member.name()).equals(Optional.of(member)))
                    .filter(queued -> queued.copyIn(member.cluster).isEmpty())
                    .flatMap(queued -> afresh ? roomForFirst(List.of(queued), member) : Optional.of(kept));
            member.cluster.keep(room.orElse(null));
            if (room.isEmpty()) {
                keptFor.remove(member);
                contenders.remove(member);
                queue.keptRoomChanged(kept.request().id());
                queue.wake(member.name(), Rejection.Cause.NODES);
            }
        }
    }

    /**
     * Finds the first candidate that would fit the emptier member. The overtaking workload waits meanwhile. So a
     * candidate that is costly to try is charged to its own namespace's time budget, and is skipped while that budget
     * is used up.
     *
     * @param misfits receives the ids of the candidates that would not fit
     */
    private Optional<KeptRoom> roomWithinBudget(List<QueuedWorkload> candidates, Member member, Set<UUID> misfits) {
        List<QueuedWorkload> batch = new ArrayList<>();
        for (QueuedWorkload queued : candidates) {
            String namespace = queued.request().namespace();
            boolean charged = queue.isCharged(queued.id());
            if (charged && !budget.allows(namespace)) {
                continue;
            }
            batch.add(queued);
            if (charged && (CycleState.isCostly(queued.request()) || batch.size() >= TRIED_AT_ONCE)) {
                Optional<KeptRoom> room = budget.charged(namespace, () -> roomForFirst(batch, member));
                if (room.isPresent()) {
                    return room;
                }
                batch.forEach(tried -> misfits.add(tried.id()));
                batch.clear();
            }
        }
        Optional<KeptRoom> room = roomForFirst(batch, member);
        if (room.isEmpty()) {
            batch.forEach(tried -> misfits.add(tried.id()));
        }
        return room;
    }

    private Optional<KeptRoom> roomForFirst(List<QueuedWorkload> candidates, Member member) {
        if (candidates.isEmpty()) {
            return Optional.empty();
        }
        Set<PodFact.Owner> ending = ending(member);
        try {
            return Scheduler.roomToKeep(candidates, member.cluster, ending, fleet.clusters());
        } catch (RuntimeException | StackOverflowError e) {
            // The fault is with a workload that is tried here, and not with the one that overtakes it.
            if (candidates.size() == 1) {
                workloads.setAside().add(candidates.get(0).id(), e);
                return Optional.empty();
            }
            return candidates.stream()
                    .map(queued -> roomForFirst(List.of(queued), member))
                    .filter(Optional::isPresent)
                    .findFirst()
                    .orElse(Optional.empty());
        }
    }

    private List<UUID> firstOfGroups(Member member) {
        return member.cluster.ledger().without(ending(member), emptier -> queue.firstOfGroups(member.cluster));
    }

    /** Only the federation's own Pods and Jobs are known to end. */
    private Set<PodFact.Owner> ending(Member member) {
        return workloads
                .in(member)
                .flatMap(workload -> workload.existingIn(member.name()).stream()
                        .flatMap(attempt -> attempt.spec().podSets().stream()
                                .filter(PodSet::finishes)
                                .map(pods -> LedgerEntries.owner(workload.id(), attempt.number(), pods))))
                .collect(Collectors.toSet());
    }
}
