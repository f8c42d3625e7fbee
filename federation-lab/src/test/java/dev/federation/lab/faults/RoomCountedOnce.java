package dev.federation.lab.faults;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
import dev.federation.server.control.Changes;
import dev.federation.server.control.WorkloadChange;
import dev.federation.server.lifecycle.Attempt;
import dev.federation.server.lifecycle.Order;
import dev.federation.server.lifecycle.Workload;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * No room is given away twice. This is judged where all pods are alike, since otherwise a stranded pod holds nothing.
 * That none stays counted twice is for {@link Settlement}.
 */
final class RoomCountedOnce extends Promise {
    private final Map<PodFact.Owner, Set<String>> endedPods = new HashMap<>();
    private final Set<PodFact.Owner> failed = new HashSet<>();

    /** A revision that its member has refused gives its room up, although it is still being tried. */
    private final Set<Refusal> refused = new HashSet<>();

    private record Refusal(UUID workload, int attempt, int revision) {
        static Refusal of(Workload workload, Attempt attempt) {
            return new Refusal(
                    workload.id(), attempt.number(), attempt.order().revision().number());
        }
    }

    RoomCountedOnce(Simulation world) {
        super(world);
    }

    @Override
    void written(Site site, RealObject object, boolean gone) {
        if (object.isPod() && !object.isStandIn() && (gone || object.hasEnded())) {
            PodFact.Owner owner = new PodFact.Owner(object.metadata().attempt(), object.runnable());
            endedPods
                    .computeIfAbsent(owner, any -> new HashSet<>())
                    .add(object.metadata().uid());
            if (object.phase().equals("Failed")) {
                failed.add(owner);
            }
        }
    }

    @Override
    void committed(Changes changes) {
        for (WorkloadChange change : changes.workloads()) {
            change.after()
                    .presence()
                    .filter(attempt -> attempt.sighting().refusal() != null)
                    .ifPresent(attempt -> refused.add(Refusal.of(change.after(), attempt)));
        }
        for (WorkloadChange change : changes.workloads()) {
            for (Attempt attempt : placements(change)) {
                if (world.users.podsAreAlike && !share(attempt).isEmpty()) {
                    requireRoom(world.site(attempt.cluster()));
                }
            }
        }
    }

    private void requireRoom(Site site) {
        long promised = 0;
        for (Workload workload : world.database.workloads()) {
            promised += workload.presenceIn(site.name)
                    .filter(attempt -> attempt.takesRoom() && attempt.goal() != Order.Goal.WITHDRAW)
                    .map(attempt -> share(attempt).stream()
                            .mapToLong(pods -> needed(workload, attempt, pods))
                            .sum())
                    .orElse(0L);
        }
        if (promised > site.cpuMillis()) {
            throw broken(site.name + " has " + site.cpuMillis() + "m of CPU, and " + promised + "m are promised");
        }
    }

    private long needed(Workload workload, Attempt attempt, PodSet pods) {
        PodFact.Owner owner = new PodFact.Owner(
                new AttemptId(workload.id(), attempt.number()), pods.ref().id());
        if (!pods.kind().runsOnce()) {
            return refused.contains(Refusal.of(workload, attempt)) ? 0 : pods.replicas() * cpuMillis(pods);
        }
        int left = pods.replicas() - endedPods.getOrDefault(owner, Set.of()).size();
        return failed.contains(owner) ? 0 : Math.max(0, left) * cpuMillis(pods);
    }
}
