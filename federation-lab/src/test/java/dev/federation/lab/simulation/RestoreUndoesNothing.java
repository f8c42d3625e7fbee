package dev.federation.lab.simulation;

import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Workload;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the lost commits did in a member stays, until a person says otherwise: no object that they ordered goes back to
 * the backup's content or is deleted, and none that they removed comes back. {@link RunsAtMostOnce} sees to it that no
 * Pod or Job runs again elsewhere, and {@link ServesUntilReplaced} that no ConfigMap goes from under a stray's pods.
 */
final class RestoreUndoesNothing extends Promise {
    /** The number of the commit that last brought each version into an order, or saw it deleted. */
    private final Map<Version, Long> orderedAt = new HashMap<>();

    private final Map<Version, Long> deletedAt = new HashMap<>();
    private final Map<String, Version> versionsByUid = new HashMap<>();

    /** All that the lost commits ordered. An agent may still be carrying any of it out. */
    private final Set<Version> orderedByLostCommits = new HashSet<>();

    /** What the backup does not know to be in a member. */
    private final Set<Version> ahead = new HashSet<>();

    private final Set<Version> wantedLast = new HashSet<>();
    private final Set<Version> removed = new HashSet<>();

    /** The members that the restored server has sent an order. */
    private final Set<String> reached = new HashSet<>();

    private boolean restored;

    /** One content of one object in one member. */
    private record Version(String cluster, UUID workload, String object, String digest) {
        static Version of(Site site, RealObject object) {
            return new Version(
                    site.name,
                    object.metadata().attempt().workload(),
                    object.id(),
                    object.metadata().digest());
        }

        static Stream<Version> orderedFor(Workload workload) {
            return workload.existing().stream()
                    .filter(attempt -> attempt.goal() == Order.Goal.RUN)
                    .flatMap(attempt -> attempt.spec().objects().stream()
                            .map(object -> new Version(
                                    attempt.cluster(),
                                    workload.id(),
                                    object.ref().id(),
                                    object.digest())));
        }
    }

    RestoreUndoesNothing(Simulation world) {
        super(world);
    }

    @Override
    void committed(TurnChanges changes) {
        for (WorkloadChange change : changes.workloads()) {
            if (restored) {
                release(change);
            } else {
                Set<Version> before = Stream.ofNullable(change.before())
                        .flatMap(Version::orderedFor)
                        .collect(Collectors.toSet());
                Version.orderedFor(change.after())
                        .filter(version -> !before.contains(version))
                        .forEach(version -> orderedAt.put(version, world.database.lastCommit()));
            }
        }
    }

    @Override
    void restoring(SimulatedDatabase backup) {
        restored = true;
        since(backup, orderedAt).forEach(orderedByLostCommits::add);
        ahead.addAll(orderedByLostCommits);
        Set<Version> inBackup =
                backup.workloads().stream().flatMap(Version::orderedFor).collect(Collectors.toSet());
        ahead.removeAll(inBackup);
        world.database.workloads().stream().flatMap(Version::orderedFor).forEach(wantedLast::add);
        since(backup, deletedAt)
                .filter(version -> !orderedByLostCommits.contains(version) && inBackup.contains(version))
                .forEach(removed::add);
    }

    @Override
    void sent(Site site, ServerMessage message) {
        if (restored && !(message instanceof ServerMessage.Welcome || message instanceof ServerMessage.HeartbeatAck)) {
            reached.add(site.name);
        }
        strays(message).forEach(stray -> wantedLast.remove(versionsByUid.get(stray.uid())));
    }

    @Override
    void written(Site site, RealObject object, boolean gone) {
        if (!object.isDelegated()) {
            return;
        }
        Version is = Version.of(site, object);
        Version was = versionsByUid.put(object.metadata().uid(), is);
        if (!reached.contains(site.name)) {
            return;
        }
        if (was == null && removed.contains(is)) {
            throw broken(object + " was removed from " + site.name + ", and the restore brings it back");
        }
        if (ahead.contains(was) && was.workload().equals(is.workload()) && !orderedByLostCommits.contains(is)) {
            throw broken(object + " in " + site.name + " goes back to what the backup has");
        }
    }

    @Override
    void deleting(Site site, RealObject object) {
        if (object.isDelegated()) {
            Version version = Version.of(site, object);
            deletedAt.put(version, world.database.lastCommit());
            if (reached.contains(site.name)
                    && !object.kind().equals("ConfigMap")
                    && ahead.contains(version)
                    && wantedLast.contains(version)) {
                throw broken("the agent of " + site.name + " deletes " + object + ", which the backup does not know");
            }
        }
    }

    /** A person's request frees the whole workload. Otherwise the server must first have learnt what the member has. */
    private void release(WorkloadChange change) {
        Workload workload = change.after();
        if (workload.isOnHold() && !change.gone()) {
            return;
        }
        boolean revised = change.before() != null
                && change.before().revision().number() < workload.revision().number();
        if (revised || workload.deleting() || world.users.haveResumed(workload)) {
            ahead.removeIf(version -> version.workload().equals(workload.id()));
            removed.removeIf(version -> version.workload().equals(workload.id()));
        } else {
            Version.orderedFor(workload).forEach(ahead::remove);
        }
        if (beginsToLeave(change)) {
            removed.removeIf(version -> version.workload().equals(workload.id())
                    && Optional.ofNullable(change.before())
                            .flatMap(before -> before.existingIn(version.cluster()))
                            .isEmpty());
        }
    }

    /** A drain or a failover after the restore may choose any cluster, also one that the lost commits had left. */
    private static boolean beginsToLeave(WorkloadChange change) {
        return change.after().existing().stream()
                .anyMatch(is -> is.isEvicted()
                        && earlier(change, is).filter(was -> !was.isEvicted()).isPresent());
    }

    private static Stream<Version> since(SimulatedDatabase backup, Map<Version, Long> commits) {
        return commits.keySet().stream().filter(version -> commits.get(version) > backup.lastCommit());
    }
}
