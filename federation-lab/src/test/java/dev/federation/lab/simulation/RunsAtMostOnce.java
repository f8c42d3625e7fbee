package dev.federation.lab.simulation;

import dev.federation.agent.cache.ObservedMetadata;
import dev.federation.api.model.placement.Spread;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.EvictionReason;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Workload;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * A Pod or Job runs at most once in the fleet, or in each cluster if it is duplicated, unless its user asks again or
 * has asked for failover. An outcome is final.
 */
final class RunsAtMostOnce extends Promise {
    private final Map<String, Users.Run> runsByUid = new HashMap<>();
    private final Set<Users.Run> duplicated = new HashSet<>();
    private final Map<UUID, Set<Integer>> failedOver = new HashMap<>();

    /** The cluster of each copy, by its UID. */
    private final Map<Users.Run, Map<String, String>> started = new HashMap<>();

    /** By a pod's UID, that of the controller that made it, even if it has been orphaned since. */
    private final Map<String, String> owners = new HashMap<>();

    RunsAtMostOnce(Simulation world) {
        super(world);
    }

    @Override
    void written(Site site, RealObject object, boolean gone) {
        ObservedMetadata metadata = object.metadata();
        if (object.isDelegated() && (object.isPod() || object.kind().equals("Job"))) {
            runsByUid.put(metadata.uid(), new Users.Run(metadata.attempt().workload(), metadata.digest()));
        }
        if (object.isPod() && !metadata.controllerUid().isEmpty()) {
            owners.put(metadata.uid(), metadata.controllerUid());
        }
        String uid = owners.getOrDefault(metadata.uid(), metadata.uid());
        Users.Run run = runsByUid.get(uid);
        if (run != null && !object.node().isEmpty()) {
            Map<String, String> copies = started.computeIfAbsent(run, any -> new HashMap<>());
            copies.put(uid, site.name);
            int runs = duplicated.contains(run) ? Collections.frequency(copies.values(), site.name) : copies.size();
            if (runs
                    > world.users.runsAllowed(run.workload())
                            + failedOver.getOrDefault(run.workload(), Set.of()).size()) {
                throw broken(object.runnable() + " has run before, and runs again in " + site.name);
            }
        }
    }

    @Override
    void committed(TurnChanges changes) {
        for (WorkloadChange change : changes.workloads()) {
            Workload before = change.before();
            Workload after = change.after();
            for (Attempt attempt : after.existing()) {
                if (attempt.spec().placement().replicas() == Spread.DUPLICATED) {
                    attempt.spec()
                            .objects()
                            .forEach(object -> duplicated.add(new Users.Run(after.id(), object.digest())));
                }
                // A cluster that a revision leaves out, and a later one selects again, is like one that joins.
                boolean leftOut = attempt.eviction() == EvictionReason.DISPLACED && attempt.goal() == Order.Goal.REMOVE;
                boolean moves = attempt.eviction() != null || FailsOverWithCare.isGivenUp(change, attempt);
                if (leftOut || (moves && world.users.mayFailOver(after))) {
                    failedOver
                            .computeIfAbsent(after.id(), any -> new HashSet<>())
                            .add(attempt.number());
                }
            }
            if (before != null
                    && before.outcome() != null
                    && before.revision().number() == after.revision().number()
                    && !before.outcome().equals(after.outcome())) {
                throw broken(after.key() + " had the outcome " + before.outcome() + ", and has " + after.outcome());
            }
        }
    }
}
