package dev.federation.lab.simulation;

import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Workload;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Checks no promise itself. It tracks the least that each attempt's pods still need, which two of the promises use. */
final class Demand extends Promise {
    private final Map<PodFact.Owner, Set<String>> endedPods = new HashMap<>();
    private final Set<PodFact.Owner> failed = new HashSet<>();

    Demand(Simulation world) {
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

    long millis(Workload workload, Attempt attempt) {
        return attempt.takesRoom() && attempt.goal() != Order.Goal.WITHDRAW
                ? share(attempt).stream()
                        .mapToLong(pods -> pods(workload, attempt, pods) * cpuMillis(pods))
                        .sum()
                : 0;
    }

    private int pods(Workload workload, Attempt attempt, PodSet pods) {
        if (!pods.kind().runsOnce()) {
            return pods.replicas();
        }
        PodFact.Owner owner =
                new PodFact.Owner(id(workload, attempt), pods.ref().id());
        int left = pods.replicas() - endedPods.getOrDefault(owner, Set.of()).size();
        boolean vanished = attempt.statusOf(pods)
                .filter(status -> "Vanished".equals(status.reason()))
                .isPresent();
        return failed.contains(owner) || vanished ? 0 : Math.max(0, left);
    }
}
