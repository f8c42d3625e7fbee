package dev.federation.lab.simulation;

import dev.federation.api.model.placement.Spread;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.EvictionReason;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Workload;
import java.util.List;
import java.util.stream.Stream;

/** Nothing leaves a cluster unasked that may not, nor fails over while most members are silent. */
final class FailsOverWithCare extends Promise {
    private static final long SILENT_MILLIS =
            SimulatedServer.SETTINGS.staleAfter().toMillis() + 100;

    FailsOverWithCare(Simulation world) {
        super(world);
    }

    /** Whether the change has stopped waiting for a cluster to confirm that the attempt has left. */
    static boolean isGivenUp(WorkloadChange change, Attempt is) {
        return change.after().attempts(Attempt::isAbandoned).contains(is)
                && is.observed().lastSeen() != null
                && earlier(change, is)
                        .filter(was -> was.goal() != Order.Goal.RUN
                                && change.before().placed().contains(was))
                        .isPresent();
    }

    @Override
    void committed(TurnChanges changes) {
        for (WorkloadChange change : changes.workloads()) {
            for (Attempt is : change.after().existing()) {
                if (earlier(change, is)
                        .filter(was -> was.eviction() != is.eviction())
                        .isPresent()) {
                    judge(change.after(), is);
                }
            }
            if (!world.users.mayFailOver(change.after())) {
                requireLostCopiesToStay(change);
            }
        }
    }

    /** A duplicate that was passed over is not given up, nor does another kind of copy come beside it. */
    private void requireLostCopiesToStay(WorkloadChange change) {
        Workload workload = change.after();
        boolean latestReplaces = workload.outcome() == null && spread(workload.revision()) != Spread.DUPLICATED;
        for (Attempt attempt : workload.existing()) {
            boolean givenUp = workload.attempts(Attempt::isAbandoned).contains(attempt)
                    && earlier(change, attempt).filter(Attempt::mayRun).isPresent()
                    && !world.users.haveJustStopped(workload);
            boolean exposed = attempt.mayRun() && latestReplaces;
            if (attempt.eviction() == EvictionReason.LOST && (givenUp || exposed)) {
                throw broken(workload.key() + " is replaced in " + attempt.cluster() + ", and did not ask to be");
            }
        }
    }

    private void judge(Workload workload, Attempt attempt) {
        boolean lost = attempt.eviction() == EvictionReason.LOST;
        // A lost duplicate of a service only ceases to be waited for.
        boolean passedOver = lost
                && serviceDigest(attempt).isPresent()
                && Stream.concat(
                                Stream.of(workload.revision()),
                                Stream.ofNullable(workload.revisions().previous()))
                        .anyMatch(revision -> spread(revision) == Spread.DUPLICATED);
        if ((lost || attempt.eviction() == EvictionReason.DRAINED)
                && !passedOver
                && !world.users.mayFailOver(workload)) {
            throw broken(workload.key() + " leaves " + attempt.cluster() + ", and did not ask to");
        }
        // One that has never been in sync is Pending, and counts for neither side.
        List<Site> members = world.sites.stream()
                .filter(site -> world.database.hasSeen(site.name))
                .toList();
        long silent = members.stream()
                .filter(site -> site.isUnheardFor(SILENT_MILLIS))
                .count();
        if (lost && 2 * silent > members.size()) {
            throw broken(workload.key() + " fails over while " + silent + " members are silent");
        }
    }
}
