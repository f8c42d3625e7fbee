package dev.federation.lab.simulation;

import dev.federation.api.rest.ClusterState;
import dev.federation.api.wire.AgentMessage;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Plays the operator who keeps backups, and checks no promise itself. Once in a seed the database may go back to one,
 * and nobody tells the server. Afterwards the operator resumes or deletes what stays held, and then deletes the strays.
 */
final class Restores extends Promise {
    private static final int OLDEST_BACKUP_SECONDS = 40;

    private final List<SimulatedDatabase> backups = new ArrayList<>();
    private final Set<String> heardSince = new HashSet<>();
    private boolean happened;
    private boolean noticed;
    private long operatorComesAtMillis = Long.MAX_VALUE;

    Restores(Simulation world) {
        super(world);
    }

    /** To be called once a second, while there are faults. */
    void tempt() {
        backups.add(world.database.backUp());
        if (!happened && world.faults.strikes(Fault.RESTORE_WHILE_STOPPED, "database")) {
            world.server.stop();
            restore();
        }
    }

    /** Whether a replica that lacks the last commits has just been promoted, so that the next commit fails. */
    boolean strikesBeforeCommit() {
        if (happened || backups.isEmpty() || !world.faults.strikes(Fault.RESTORE_UNDER_SERVER, "database")) {
            return false;
        }
        restore();
        return true;
    }

    /** To be called once a second. */
    void attend() {
        if (world.clock.elapsedMillis() < operatorComesAtMillis) {
            return;
        }
        List<Workload> held = world.database.workloads().stream()
                .filter(workload -> workload.isOnHold() && !workload.settled())
                .toList();
        if (!held.isEmpty() && world.random.nextInt(3) == 0) {
            settle(held.get(world.random.nextInt(held.size())).key());
        } else if (world.random.nextInt(5) == 0) {
            world.server.deleteStrays(world.sites.get(world.random.nextInt(world.sites.size())).name);
        }
    }

    @Override
    void heard(Site site, AgentMessage message) {
        if (happened && message instanceof AgentMessage.Hello) {
            heardSince.add(site.name);
        }
    }

    /**
     * Only the members can know of a restore. If those that do are away, the server goes on from the backup after its
     * wait, and may place again what has run in one of them.
     */
    @Override
    void committed(TurnChanges changes) {
        noticed |= changes.restoreEvidence() != null;
        if (happened && !noticed && world.sites.stream().anyMatch(this::isNotWaitedFor)) {
            for (WorkloadChange change : changes.workloads()) {
                placements(change)
                        .forEach(any ->
                                world.users.allowAnotherRun(change.after().id()));
            }
        }
    }

    private boolean isNotWaitedFor(Site site) {
        return !heardSince.contains(site.name)
                && (world.server.upMillis() >= SimulatedServer.WAIT_FOR_MEMBERS_MILLIS
                        || world.database.registration(site.name).isEmpty()
                        || world.server.view(site.name).state() != ClusterState.STALE);
    }

    private void restore() {
        int age = world.random.nextInt(Math.min(backups.size(), OLDEST_BACKUP_SECONDS));
        SimulatedDatabase backup = backups.get(backups.size() - 1 - age);
        world.note("database: goes back about " + age + " s");
        happened = true;
        operatorComesAtMillis = world.clock.elapsedMillis() + 5_000 + world.random.nextInt(40_000);
        world.promises.forEach(promise -> promise.restoring(backup));
        world.users.restoring();
        world.database.goBackTo(backup);
    }

    private void settle(WorkloadKey key) {
        if (world.random.nextInt(3) > 0) {
            world.users.resume(key);
        } else {
            world.users.delete(key, world.random.nextBoolean());
        }
    }
}
