package dev.federation.server.control;

import dev.federation.api.facts.PodSet;
import dev.federation.api.label.LabelSelector;
import dev.federation.server.lifecycle.Event;
import dev.federation.server.lifecycle.Holdup;
import dev.federation.server.lifecycle.Needs;
import dev.federation.server.scheduling.Decision;
import dev.federation.server.scheduling.fleet.Cluster;
import dev.federation.server.scheduling.fleet.Request;
import dev.federation.server.scheduling.queue.WorkQueue;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Drains the queue, and turns its decisions into holds and attempts. */
final class Placer implements WorkQueue.Listener {
    /** Keeps a turn short, however much has become placeable at once. The next turn follows without a pause. */
    private static final int MAX_DECISIONS_PER_TURN = 500;

    private static final int MAX_PREFERRED_NODES = 100;

    private final Fleet fleet;
    private final Workloads workloads;
    private final WorkQueue queue;
    private final Journal journal;
    /** This turn's new attempts, with the nodes planned for their Pods and Jobs. */
    private final Map<Cluster, Map<UUID, Map<String, List<String>>>> plans = new LinkedHashMap<>();

    Placer(Fleet fleet, Workloads workloads, WorkQueue queue, Journal journal) {
        this.fleet = fleet;
        this.workloads = workloads;
        this.queue = queue;
        this.journal = journal;
    }

    void placeWhatFits() {
        if (queue.isRestless()) {
            queue.drain(fleet.clusters(), MAX_DECISIONS_PER_TURN, this);
            steer();
        }
    }

    void tellOfPause() {
        queue.holdBack(id -> workloads.apply(id, new Event.Parked(Holdup.PAUSED)));
    }

    @Override
    public void placed(Request request, Decision.Chosen decision) {
        Cluster cluster = decision.cluster();
        if (!request.isUpdate()) {
            reserve(request, decision);
            cluster.picked(fleet.all().stream()
                            .mapToLong(member -> member.cluster.lastPicked())
                            .max()
                            .orElseThrow()
                    + 1);
            journal.standingOf(fleet.get(cluster.name()));
        }
        workloads.apply(
                request.id(), new Event.Placed(cluster.name(), decision.fit().pinned()));
    }

    @Override
    public void parked(UUID request, String why) {
        workloads.apply(request, new Event.Parked(Holdup.unschedulable(why)));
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
                byWorkload.forEach((id, plan) -> workloads.apply(id, new Event.Steered(cluster.name(), plan)));
            }
        });
        plans.clear();
    }
}
