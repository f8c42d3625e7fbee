package dev.federation.server.control;

import dev.federation.api.facts.PodSet;
import dev.federation.api.label.LabelSelector;
import dev.federation.server.lifecycle.Event;
import dev.federation.server.lifecycle.Holdup;
import dev.federation.server.lifecycle.Needs;
import dev.federation.server.scheduling.Decision;
import dev.federation.server.scheduling.Scheduler;
import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import dev.federation.server.scheduling.queue.WorkQueue;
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
import java.util.function.Predicate;

/** Drains the queue, and turns its decisions into holds and attempts. */
final class Placer implements WorkQueue.Listener {
    /** Keeps a turn short, however much has become placeable at once. The next turn follows without a pause. */
    private static final int MAX_DECISIONS_PER_TURN = 500;

    private static final int MAX_PREFERRED_NODES = 100;

    private final Fleet fleet;
    private final Workloads workloads;
    private final WorkQueue queue;
    private final Journal journal;
    private final InstantSource clock;
    /** This turn's new attempts, with the nodes planned for their Pods and Jobs. */
    private final Map<Cluster, Map<UUID, Map<String, List<String>>>> plans = new LinkedHashMap<>();

    Placer(Fleet fleet, Workloads workloads, WorkQueue queue, Journal journal, InstantSource clock) {
        this.clock = clock;
        this.fleet = fleet;
        this.workloads = workloads;
        this.queue = queue;
        this.journal = journal;
    }

    boolean isRestless() {
        return queue.isRestless() || workloads.anyReleased();
    }

    void placeWhatFits() {
        if (isRestless()) {
            workloads.takeReleased().forEach(this::placeWhereAsked);
            queue.drain(MAX_DECISIONS_PER_TURN, this);
            steer();
        }
    }

    void tellOfPause() {
        queue.holdBack(id -> workloads.apply(id, new Event.Parked(Holdup.PAUSED)));
    }

    @Override
    public Decision decide(Request request, Predicate<Cluster> untried) {
        Instant start = clock.instant();
        Decision decision = Scheduler.decide(request, fleet.clusters(), untried);
        Duration took = Duration.between(start, clock.instant());
        if (!(decision instanceof Decision.Nowhere nowhere)) {
            journal.occurred(new Occurrence.Decided(took, true, List.of()));
        } else if (!nowhere.rejections().isEmpty()) {
            journal.occurred(new Occurrence.Decided(took, false, nowhere.filters()));
        }
        return decision;
    }

    @Override
    public void placed(Request request, Decision.Chosen decision) {
        place(request, decision);
        if (request.placement().candidates() > 1) {
            addCandidates(request, decision);
        }
    }

    private void addCandidates(Request request, Decision.Chosen decision) {
        List<Cluster> others = new ArrayList<>(fleet.clusters());
        others.remove(decision.cluster());
        while (Needs.moreCandidates(workloads.get(request.id()))) {
            Optional<Decision.Chosen> next = Scheduler.choose(request, others);
            if (next.isEmpty()) {
                return;
            }
            others.remove(next.get().cluster());
            place(request, next.get());
        }
    }

    @Override
    public void parked(UUID request, String why) {
        workloads.applyIfKnown(request, new Event.Parked(Holdup.unschedulable(why)));
    }

    /**
     * Trades a hold for a placement before the queue can take the room. The cluster is judged afresh, since it may have
     * changed during the wait; if it no longer fits, the workload is in the queue like any other.
     */
    private void placeWhereAsked(UUID id) {
        String asked = Needs.releasedTo(workloads.get(id)).orElseThrow();
        workloads.apply(id, new Event.HoldEnded("Its checks have passed"));
        Needs.request(workloads.get(id)).ifPresent(request -> {
            if (decide(request, cluster -> cluster.name().equals(asked)) instanceof Decision.Chosen chosen) {
                placed(request, chosen);
            }
        });
    }

    private void place(Request request, Decision.Chosen decision) {
        Cluster cluster = decision.cluster();
        if (!request.isUpdate()) {
            reserve(request, decision);
            // It had its turn when the checks were asked about it.
            if (!Needs.releasedTo(workloads.get(request.id())).equals(Optional.of(cluster.name()))) {
                pick(cluster);
            }
        }
        workloads.apply(
                request.id(), new Event.Placed(cluster.name(), decision.fit().pinned()));
    }

    private void pick(Cluster cluster) {
        cluster.picked(fleet.all().stream()
                        .mapToLong(member -> member.cluster.lastPicked())
                        .max()
                        .orElseThrow()
                + 1);
        journal.standingOf(fleet.get(cluster.name()));
    }

    private void reserve(Request request, Decision.Chosen decision) {
        int attempt = workloads.get(request.id()).attempts() + 1;
        Map<String, List<String>> plan = new HashMap<>();
        for (PodSet pods : request.podSets()) {
            List<String> nodes = decision.fit().nodes().getOrDefault(pods.ref().id(), List.of());
            if (pods.kind().holdsRoom() && !nodes.isEmpty()) {
                decision.cluster()
                        .ledger()
                        .reserve(
                                Needs.owner(request.id(), attempt, pods),
                                pods.template()
                                        .pinnedTo(decision.fit()
                                                .pinned()
                                                .getOrDefault(pods.ref().id(), LabelSelector.EVERYTHING)),
                                nodes);
            }
            if (pods.kind().runsOnce() && pods.template().nodeName().isEmpty()) {
                plan.put(
                        pods.ref().id(),
                        nodes.stream().distinct().limit(MAX_PREFERRED_NODES).toList());
            }
        }
        if (!plan.isEmpty()) {
            plans.computeIfAbsent(decision.cluster(), unused -> new LinkedHashMap<>())
                    .put(request.id(), plan);
        }
    }

    /** Comes last, since it takes a later pod to make the choice of node for an earlier one matter. */
    private void steer() {
        plans.forEach((cluster, byWorkload) -> {
            if (cluster.ledger().isTight()) {
                byWorkload.forEach((id, plan) -> workloads.applyIfKnown(id, new Event.Steered(cluster.name(), plan)));
            }
        });
        plans.clear();
    }
}
