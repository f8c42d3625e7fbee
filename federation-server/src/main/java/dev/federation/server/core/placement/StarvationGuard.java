package dev.federation.server.core.placement;

import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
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
import dev.federation.server.core.workload.demand.Needs;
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
    /** How long it is taken as known whether a workload would fit an emptier cluster. */
    private static final Duration TRUSTED_FOR = Duration.ofSeconds(30);

    private static final int TRIED_AT_ONCE = 32;

    private final Fleet fleet;
    private final WorkloadCache workloads;
    private final SchedulingQueue queue;
    private final TimeBudget budget;
    private final Duration reserveAfter;
    private final Map<Member, UUID> keptFor = new LinkedHashMap<>();
    private final Map<Member, Set<UUID>> hopeless = new HashMap<>();
    /** Of the queue's shelves, the first workloads that may fit each member once it is emptier. */
    private final Map<Member, List<UUID>> contenders = new HashMap<>();

    private Instant nextLook = Instant.MIN;

    public StarvationGuard(
            Fleet fleet, WorkloadCache workloads, SchedulingQueue queue, TimeBudget budget, Duration reserveAfter) {
        this.budget = budget;
        this.fleet = fleet;
        this.workloads = workloads;
        this.queue = queue;
        this.reserveAfter = reserveAfter;
    }

    /** Returns whether it now keeps room in the chosen cluster, so that the ticket must be decided again. */
    boolean startsKeepingRoom(QueuedWorkload ticket, Decision.Chosen chosen, Instant now) {
        Member member = fleet.get(chosen.cluster().name());
        if (keptFor.containsKey(member)
                || chosen.request().isUpdate()
                || chosen.request().replacement()) {
            return false;
        }
        Set<UUID> known = hopeless.computeIfAbsent(member, unused -> new HashSet<>());
        List<UUID> shelved = queue.hasGroups() ? contenders.computeIfAbsent(member, this::frontOfShelves) : List.of();
        List<QueuedWorkload> overtaken =
                new ArrayList<>(queue.overtakenBy(ticket, member.name(), now.minus(reserveAfter), shelved));
        overtaken.removeIf(starving ->
                known.contains(starving.id()) || clusterOf(starving.id()).isPresent());
        Optional<KeptRoom> room = roomWithinBudget(overtaken, member, known);
        if (room.isEmpty()) {
            return false;
        }
        member.cluster.keep(room.get());
        keptFor.put(member, room.get().request().id());
        queue.keptRoomChanged(room.get().request().id());
        queue.wake(member.name()); // It helps none, but a decision that is paused must hear of it.
        return true;
    }

    Optional<String> clusterOf(UUID workload) {
        return keptFor.entrySet().stream()
                .filter(kept -> kept.getValue().equals(workload))
                .map(kept -> kept.getKey().name())
                .findFirst();
    }

    /** Gives up the room of a workload that no longer waits for it, or would no longer fit. */
    void review(Instant now) {
        boolean afresh = !nextLook.isAfter(now);
        if (afresh) {
            nextLook = now.plus(TRUSTED_FOR);
            hopeless.clear();
            contenders.clear();
        }
        for (Member member : List.copyOf(keptFor.keySet())) {
            KeptRoom kept = member.cluster.kept().orElseThrow();
            Optional<KeptRoom> room = queue.atFront(kept.request().id())
                    .filter(ticket -> fleet.find(member.name()).equals(Optional.of(member)))
                    .filter(ticket -> ticket.copyIn(member.cluster).isEmpty())
                    .flatMap(ticket -> afresh ? roomForFirst(List.of(ticket), member) : Optional.of(kept));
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
     * The work that overtakes waits for this. So a workload that is costly to try is charged to its own namespace, and
     * is left for a later overtaking while that has no time.
     *
     * @param known gets those that would not fit
     */
    private Optional<KeptRoom> roomWithinBudget(List<QueuedWorkload> tickets, Member member, Set<UUID> known) {
        List<QueuedWorkload> batch = new ArrayList<>();
        for (QueuedWorkload ticket : tickets) {
            String namespace = ticket.request().namespace();
            boolean charged = queue.isCharged(ticket.id());
            if (charged && !budget.allows(namespace)) {
                continue;
            }
            batch.add(ticket);
            if (charged && (CycleState.isCostly(ticket.request()) || batch.size() >= TRIED_AT_ONCE)) {
                Optional<KeptRoom> room = budget.charged(namespace, () -> roomForFirst(batch, member));
                if (room.isPresent()) {
                    return room;
                }
                batch.forEach(tried -> known.add(tried.id()));
                batch.clear();
            }
        }
        Optional<KeptRoom> room = roomForFirst(batch, member);
        if (room.isEmpty()) {
            batch.forEach(tried -> known.add(tried.id()));
        }
        return room;
    }

    private Optional<KeptRoom> roomForFirst(List<QueuedWorkload> tickets, Member member) {
        if (tickets.isEmpty()) {
            return Optional.empty();
        }
        Set<PodFact.Owner> ending = ending(member);
        try {
            return Scheduler.roomToKeep(tickets, member.cluster, ending, fleet.clusters());
        } catch (RuntimeException | StackOverflowError e) {
            // The fault is with a workload that is tried here, and not with the one that overtakes it.
            if (tickets.size() == 1) {
                workloads.setAside().add(tickets.get(0).id(), e);
                return Optional.empty();
            }
            return tickets.stream()
                    .map(ticket -> roomForFirst(List.of(ticket), member))
                    .filter(Optional::isPresent)
                    .findFirst()
                    .orElse(Optional.empty());
        }
    }

    private List<UUID> frontOfShelves(Member member) {
        return member.cluster.ledger().without(ending(member), emptier -> queue.firstOfGroups(member.cluster));
    }

    /** Only the federation's own Pods and Jobs are known to end. */
    private Set<PodFact.Owner> ending(Member member) {
        return workloads
                .in(member)
                .flatMap(workload -> workload.presenceIn(member.name()).stream()
                        .flatMap(attempt -> attempt.spec().podSets().stream()
                                .filter(PodSet::finishes)
                                .map(pods -> Needs.owner(workload.id(), attempt.number(), pods))))
                .collect(Collectors.toSet());
    }
}
