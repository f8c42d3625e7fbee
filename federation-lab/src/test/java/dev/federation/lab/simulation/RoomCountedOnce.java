package dev.federation.lab.simulation;

import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Workload;

/**
 * No room is given away twice. This is judged where all pods are alike, since otherwise a stranded pod holds nothing.
 * That none stays counted twice is for {@link Settlement}.
 */
final class RoomCountedOnce extends Promise {
    RoomCountedOnce(Simulation world) {
        super(world);
    }

    @Override
    void committed(TurnChanges changes) {
        for (WorkloadChange change : changes.workloads()) {
            for (Attempt attempt : placements(change)) {
                Site site = world.site(attempt.cluster());
                if (world.users.podsAreAlike && !share(attempt).isEmpty()) {
                    requireRoom(site);
                }
            }
        }
    }

    private void requireRoom(Site site) {
        long promised = 0;
        for (Workload workload : world.database.workloads()) {
            promised += workload.existingIn(site.name)
                    .map(attempt -> world.demand.millis(workload, attempt))
                    .orElse(0L);
        }
        if (promised > site.cpuMillis()) {
            throw broken(site.name + " has " + site.cpuMillis() + "m of CPU, and " + promised + "m are promised");
        }
    }
}
