package dev.federation.lab.simulation;

import dev.federation.api.facts.ClaimFact;
import dev.federation.api.model.placement.Spread;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Workload;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A bundle that keeps together is not placed in a cluster without its PVCs while another has them, unless its user
 * forces a move or has asked for failover. A PVC counts once it has a volume, and the server has been told.
 */
final class GoesToItsData extends Promise {
    GoesToItsData(Simulation world) {
        super(world);
    }

    @Override
    void committed(TurnChanges changes) {
        for (WorkloadChange change : changes.workloads()) {
            Workload workload = change.after();
            for (Attempt attempt : placements(change)) {
                if (attempt.spec().placement().replicas() == Spread.TOGETHER
                        && !share(attempt).isEmpty()
                        && !mayLeaveItsData(workload, attempt)) {
                    judge(workload, attempt);
                }
            }
        }
    }

    private boolean mayLeaveItsData(Workload workload, Attempt attempt) {
        return world.users.haveForced(workload) || (world.users.mayFailOver(workload) && attempt.number() > 1);
    }

    private void judge(Workload workload, Attempt attempt) {
        if (!knownClaims(workload, world.site(attempt.cluster())).isEmpty()
                || isOrderedByAnother(world, workload, attempt.cluster())) {
            return;
        }
        for (Site other : world.sites) {
            for (String claim : knownClaims(workload, other)) {
                if (mounts(attempt, claim)) {
                    throw broken(workload.key() + " goes to " + attempt.cluster() + ", and its PVC " + claim + " is in "
                            + other.name);
                }
            }
        }
    }

    /** Whether another workload has been ordered the PVC there. It may be in use before it has a volume. */
    static boolean isOrderedByAnother(Simulation world, Workload workload, String cluster) {
        return world.database
                .workloadsIn(workload.key().namespace())
                .filter(other -> !other.id().equals(workload.id()))
                .flatMap(other -> other.existingIn(cluster).stream())
                .flatMap(other -> other.objects().stream())
                .anyMatch(
                        object -> world.users.mountClaim(workload, object.ref().name()));
    }

    private List<String> knownClaims(Workload workload, Site site) {
        String prefix = workload.key().namespace() + "/";
        return world.server.snapshot(site.name).stream()
                .filter(fact -> fact instanceof ClaimFact claim && claim.state() == ClaimFact.State.BOUND)
                .filter(fact -> fact.key().id().startsWith(prefix))
                .map(fact -> fact.key().id().substring(prefix.length()))
                .filter(claim -> world.users.mountClaim(workload, claim))
                .sorted()
                .toList();
    }

    private static boolean mounts(Attempt attempt, String claim) {
        return share(attempt).stream()
                .anyMatch(pods -> pods.template().claims().stream()
                        .anyMatch(use -> IntStream.range(0, pods.replicas())
                                .anyMatch(replica -> use.nameFor(replica).equals(claim))));
    }
}
