package dev.federation.lab.faults;

import dev.federation.agent.inventory.Metadata;
import dev.federation.server.control.Changes;
import dev.federation.server.control.WorkloadChange;
import dev.federation.server.lifecycle.Workload;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** A Pod or Job runs at most once in the whole fleet, unless its user asks again. An outcome is final. */
final class RunsAtMostOnce extends Promise {
    private final Map<String, Users.Run> runsByUid = new HashMap<>();
    private final Map<Users.Run, Set<String>> started = new HashMap<>();

    /** By a pod's UID, that of the controller that made it, even if it has been orphaned since. */
    private final Map<String, String> owners = new HashMap<>();

    RunsAtMostOnce(Simulation world) {
        super(world);
    }

    @Override
    void written(Site site, RealObject object, boolean gone) {
        Metadata metadata = object.metadata();
        if (object.isDelegated() && (object.isPod() || object.kind().equals("Job"))) {
            runsByUid.put(metadata.uid(), new Users.Run(metadata.attempt().workload(), metadata.digest()));
        }
        if (object.isPod() && !metadata.controllerUid().isEmpty()) {
            owners.put(metadata.uid(), metadata.controllerUid());
        }
        String uid = owners.getOrDefault(metadata.uid(), metadata.uid());
        Users.Run run = runsByUid.get(uid);
        if (run != null && !object.node().isEmpty()) {
            Set<String> copies = started.computeIfAbsent(run, any -> new HashSet<>());
            if (copies.add(uid) && copies.size() > world.users.runsAllowed(run.workload())) {
                throw broken(object.runnable() + " has run before, and runs again in " + site.name);
            }
        }
    }

    @Override
    void committed(Changes changes) {
        for (WorkloadChange change : changes.workloads()) {
            Workload before = change.before();
            Workload after = change.after();
            if (before != null
                    && before.outcome() != null
                    && before.revision().number() == after.revision().number()
                    && !before.outcome().equals(after.outcome())) {
                throw broken(after.key() + " had the outcome " + before.outcome() + ", and has " + after.outcome());
            }
        }
    }
}
