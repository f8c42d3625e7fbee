package dev.federation.lab.simulation;

import dev.federation.server.core.journal.TurnChanges;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** A PVC goes only with a StatefulSet that has {@code whenDeleted: Delete}, and whose workload its user has deleted. */
final class KeepsClaims extends Promise {
    private final Map<String, UUID> workloadsBySetUid = new HashMap<>();
    private final Set<UUID> deleted = new HashSet<>();

    KeepsClaims(Simulation world) {
        super(world);
    }

    @Override
    void committed(TurnChanges changes) {
        changes.workloads().stream()
                .filter(change -> change.after().deleting() || change.gone())
                .forEach(change -> deleted.add(change.after().id()));
    }

    @Override
    void written(Site site, RealObject object, boolean gone) {
        if (object.kind().equals("StatefulSet")) {
            workloadsBySetUid.put(
                    object.metadata().uid(), object.metadata().attempt().workload());
        }
        if (object.isClaim()
                && gone
                && !deleted.contains(workloadsBySetUid.get(object.metadata().controllerUid()))) {
            throw broken(object + " in " + site.name + " is destroyed, and nobody asked for that");
        }
    }
}
