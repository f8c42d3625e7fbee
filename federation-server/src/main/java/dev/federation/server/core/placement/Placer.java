package dev.federation.server.core.placement;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.PodSet;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.model.placement.Spread;
import dev.federation.server.core.cache.LedgerEntries;
import dev.federation.server.core.cache.WorkloadCache;
import dev.federation.server.core.fleet.Fleet;
import dev.federation.server.core.journal.Journal;
import dev.federation.server.core.journal.WorkloadFailure;
import dev.federation.server.core.metrics.MetricEvent;
import dev.federation.server.core.scheduling.CycleState;
import dev.federation.server.core.scheduling.Decision;
import dev.federation.server.core.scheduling.RejectionSummary;
import dev.federation.server.core.scheduling.Scheduler;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.queue.QueueFailure;
import dev.federation.server.core.scheduling.queue.SchedulingQueue;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.EvictionReason;
import dev.federation.server.core.workload.Fitting;
import dev.federation.server.core.workload.PendingReason;
import dev.federation.server.core.workload.Permits;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.demand.QueuedWorkloads;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Drains the queue, and turns its decisions into holds and attempts. */
public final class Placer implements SchedulingQueue.Listener {
    /** Keeps a turn short, however much has become placeable at once. The next turn follows without a pause. */
    private static final int MAX_DECISIONS_PER_TURN = 500;

    private static final int MAX_PREFERRED_NODES = 100;

    /** How many equivalence classes of a long queue have their reasons renewed each second. */
    private static final int REFRESHED_PER_SECOND = 50;

    private final Fleet fleet;
    private final PlacementDecider decider;
    private final StarvationGuard starvationGuard;
    private final WorkloadCache workloads;
    private final SchedulingQueue queue;
    /** Is called with the namespace of each placement. */
    private final Consumer<String> served;

    private final Journal journal;
    private final InstantSource clock;

    /** This turn's new attempts, with the nodes planned for their Pods and Jobs. */
    private final Map<Cluster, Map<UUID, Map<String, List<String>>>> plans = new LinkedHashMap<>();

    private Instant refreshedAt;

    public Placer(
            PlacementDecider decider,
            StarvationGuard starvationGuard,
            WorkloadCache workloads,
            SchedulingQueue queue,
            Consumer<String> served,
            Journal journal,
            InstantSource clock) {
        this.served = served;
        this.fleet = decider.fleet();
        this.decider = decider;
        this.starvationGuard = starvationGuard;
        this.workloads = workloads;
        this.queue = queue;
        this.journal = journal;
        this.clock = clock;
        refreshedAt = clock.instant();
    }

    public boolean hasWork() {
        return queue.hasWork() || workloads.anyCleared();
    }

    /** When the next backoff of costly work ends. */
    public Optional<Instant> nextTurn() {
        return queue.shortestBackoff().map(clock.instant()::plus);
    }

    public void placeWhatFits() {
        Instant now = clock.instant();
        starvationGuard.review(now);
        long seconds = Duration.between(refreshedAt, now).toSeconds();
        if (seconds != 0) {
            refreshedAt = now;
            queue.refresh((int) Math.min(Math.abs(seconds) * REFRESHED_PER_SECOND, MAX_DECISIONS_PER_TURN / 2));
        }
        if (hasWork()) {
            workloads.takeCleared().forEach(id -> workloads.setAside().guard(id, () -> placeAfterChecks(id)));
            try {
                queue.drain(MAX_DECISIONS_PER_TURN, this);
            } catch (QueueFailure failure) {
                setAside(failure);
            }
            steer();
        }
    }

    private void setAside(QueueFailure failure) {
        Throwable cause = requireNonNull(failure.getCause());
        if (cause instanceof WorkloadFailure halfWay) {
            throw halfWay;
        }
        if (!workloads.setAside().add(failure.workload(), cause)) {
            throw failure;
        }
        starvationGuard.remindQueue();
    }

    /**
     * Gives queued workloads the pause as their reason. A spread bundle that has begun gets none, since it can be
     * queued without lacking anything.
     */
    public void parkAllAsPaused() {
        queue.drainWithoutPlacing(queued -> {
            if (queued.copies().isEmpty() || !queued.hasBegun()) {
                workloads.apply(queued.id(), new Event.NotPlaced(PendingReason.PAUSED));
            }
        });
    }

    @Override
    public Decision decide(QueuedWorkload queued, Predicate<Cluster> untried, CycleState cycle) {
        try {
            return decideAndCount(queued, untried, cycle);
        } catch (CycleState.Paused | QueueFailure | WorkloadFailure forTheCaller) {
            throw forTheCaller;
        } catch (RuntimeException | StackOverflowError e) {
            workloads.setAside().add(queued.id(), e);
            return new Decision.Unschedulable(Map.of(), null);
        }
    }

    private Decision decideAndCount(QueuedWorkload queued, Predicate<Cluster> untried, CycleState cycle) {
        Instant start = clock.instant();
        Decision decision = decider.decide(queued, untried, cycle);
        if (!decision.chosen().isEmpty() && cycle.dropOldFits()) {
            decision = decider.decide(queued, untried, cycle);
        }
        while (decision.chosen().stream()
                .anyMatch(chosen -> starvationGuard.startsKeepingRoom(queued, chosen, start))) {
            decision.chosen().forEach(chosen -> cycle.forget(chosen.cluster()));
            decision = decider.decide(queued, untried, cycle);
        }
        if (!decision.chosen().isEmpty()) {
            served.accept(queued.request().namespace());
        }
        Duration took = Duration.between(start, clock.instant());
        if (!decision.chosen().isEmpty()) {
            journal.recordMetric(new MetricEvent.Decided(took, true, List.of()));
        } else if (decision instanceof Decision.Unschedulable nowhere
                && !nowhere.rejections().isEmpty()
                && RejectionSummary.of(nowhere).isPresent()) {
            journal.recordMetric(new MetricEvent.Decided(took, false, nowhere.filters()));
        }
        return decision;
    }

    @Override
    public void placed(QueuedWorkload queued, Decision decision) {
        workloads.setAside().guard(queued.id(), () -> carryOut(queued, decision));
        starvationGuard.review(clock.instant());
    }

    private void carryOut(QueuedWorkload queued, Decision decision) {
        // The cluster that the checks were asked about had its round-robin turn then, and gets no second one.
        Workload workload = workloads.get(queued.id());
        Optional<String> clearedFor = Permits.clearedFor(workload);
        if (decision instanceof Decision.Step step) {
            // With job checks, a cluster's turn is counted after them, so that the same clusters are chosen before and
            // after.
            step.picked().stream()
                    .filter(cluster -> step.chosen().stream()
                                    .anyMatch(one -> CheckedPlacements.hasJobChecks(
                                            workload, one.workload().revision()))
                            ? step.chosen().stream().noneMatch(one -> jobsFirst(workload, one))
                            : clearedFor.isEmpty())
                    .forEach(this::pick);
            step.chosen().forEach(this::place);
            step.displaced()
                    .forEach(cluster ->
                            workloads.apply(queued.id(), new Event.Evicted(cluster, EvictionReason.DISPLACED)));
        } else if (decision instanceof Decision.Chosen chosen) {
            // A check's Job goes where the work is bound, and must not cost that cluster its turn.
            if (!chosen.request().isUpdate()
                    && workload.answers() == null
                    && !clearedFor.equals(Optional.of(chosen.cluster().name()))) {
                pick(chosen.cluster());
            }
            place(chosen);
            addCandidates(chosen);
        }
        if (decision.chosen().stream().anyMatch(one -> jobsFirst(workload, one))) {
            workloads.recheck(workloads.get(queued.id()));
        }
    }

    private static boolean jobsFirst(Workload workload, Decision.Chosen chosen) {
        return CheckedPlacements.jobsFirst(
                workload, chosen.workload().revision(), chosen.cluster().name());
    }

    @Override
    public void parked(UUID queued, @Nullable String why) {
        String kept = starvationGuard
                .clusterOf(queued)
                .map(cluster -> ". Room that frees in " + cluster + " is kept for it")
                .orElse("");
        workloads.applyIfKnown(
                queued,
                new Event.NotPlaced(why == null ? null : new PendingReason(PendingReason.UNSCHEDULABLE, why + kept)));
    }

    @Override
    public void overQuota(UUID queued, String why) {
        workloads.applyIfKnown(queued, new Event.NotPlaced(new PendingReason(PendingReason.OVER_QUOTA, why)));
    }

    /** Adds the other candidates of a race. A cluster that would have to add nodes is not among them. */
    private void addCandidates(Decision.Chosen first) {
        QueuedWorkload queued = first.workload();
        List<Cluster> others = new ArrayList<>(List.of(first.cluster()));
        while (CheckedPlacements.moreCandidates(workloads.get(queued.id()), queued.revision())) {
            Optional<Decision.Chosen> next = Scheduler.choose(
                            queued,
                            fleet.clusters().stream()
                                    .filter(cluster -> !others.contains(cluster))
                                    .toList(),
                            new CycleState())
                    .filter(chosen -> chosen.scaleUp().isZero())
                    .filter(decider.quotas()::affordsCandidate);
            if (next.isEmpty()) {
                return;
            }
            others.add(next.get().cluster());
            pick(next.get().cluster());
            place(next.get());
        }
    }

    /**
     * Trades a hold for a placement before the queue can take the room. The fit is checked again, since the cluster may
     * have changed during the wait. If the workload no longer fits, it is in the queue like any other.
     */
    private void placeAfterChecks(UUID id) {
        String clearedFor = Permits.clearedFor(workloads.get(id)).orElseThrow();
        workloads.apply(id, new Event.HoldEnded("Its checks have passed"));
        QueuedWorkloads.of(workloads.get(id)).ifPresent(queued -> {
            Decision decision = decider.decide(
                    queued,
                    cluster ->
                            queued.spread() != Spread.TOGETHER || cluster.name().equals(clearedFor),
                    new CycleState());
            if (!decision.chosen().isEmpty()) {
                placed(queued, decision);
            }
        });
    }

    /**
     * Pods that need nodes which do not exist yet are held like any other, but are not assumed on a node or steered.
     */
    private void place(Decision.Chosen chosen) {
        QueuedWorkload queued = chosen.workload();
        Fitting fitting = new Fitting(
                chosen.overrides(),
                chosen.fit().pinned(),
                chosen.scaleUp(),
                decider.quotas().earlierCosts(chosen));
        Workload before = workloads.get(queued.id());
        int lastLost = LostNumbers.last(before, journal.lastRestore());
        Event.Placed placed = new Event.Placed(chosen.cluster().name(), queued.revision(), fitting, lastLost);
        int attempt = before.nextAttempt(placed);
        if (!chosen.request().isUpdate()
                && chosen.scaleUp().isZero()
                && CheckedPlacements.takesRoomWhenPlaced(before, queued.revision(), placed.cluster())) {
            reserve(chosen, attempt);
        }
        workloads.apply(queued.id(), placed);
        if (workloads.setAside().has(before.key())) {
            chosen.request()
                    .podSets()
                    .forEach(
                            pods -> chosen.cluster().ledger().release(LedgerEntries.owner(before.id(), attempt, pods)));
        }
    }

    private void pick(Cluster cluster) {
        cluster.picked(fleet.all().stream()
                        .mapToLong(member -> member.cluster.lastPicked())
                        .max()
                        .orElseThrow()
                + 1);
        journal.statusChanged(fleet.get(cluster.name()));
    }

    private void reserve(Decision.Chosen decision, int attempt) {
        PlacementRequest request = decision.request();

        Map<String, List<String>> plan = new HashMap<>();
        for (PodSet pods : request.podSets()) {
            List<String> nodes = decision.fit().nodes().getOrDefault(pods.id(), List.of());
            if (pods.kind().holdsRoom() && !nodes.isEmpty()) {
                LabelSelector pinned = decision.fit().pinned().getOrDefault(pods.id(), LabelSelector.EVERYTHING);
                decision.cluster()
                        .ledger()
                        .reserve(
                                LedgerEntries.owner(request.id(), attempt, pods),
                                pods.template().pinnedTo(pinned),
                                nodes);
            }
            if (pods.kind().runsOnce() && pods.template().nodeName().isEmpty()) {
                plan.put(
                        pods.id(),
                        nodes.stream().distinct().limit(MAX_PREFERRED_NODES).toList());
            }
        }
        if (!plan.isEmpty()) {
            plans.computeIfAbsent(decision.cluster(), unused -> new LinkedHashMap<>())
                    .put(request.id(), plan);
        }
    }

    /**
     * Tells this turn's new attempts which nodes to prefer, where room is tight. It comes last, since a pod that was
     * placed later can make an earlier pod's choice of node matter.
     */
    private void steer() {
        plans.forEach((cluster, byWorkload) -> {
            if (cluster.kept().isPresent() || cluster.ledger().isTight()) {
                byWorkload.forEach(
                        (id, plan) -> workloads.applyIfKnown(id, new Event.NodesPreferred(cluster.name(), plan)));
            }
        });
        plans.clear();
    }
}
