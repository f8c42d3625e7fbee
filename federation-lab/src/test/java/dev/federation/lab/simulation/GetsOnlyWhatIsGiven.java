package dev.federation.lab.simulation;

import dev.federation.api.facts.AttemptId;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Workload;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * A tenant gets only what both the fleet's admin and the member's owner have given it. A narrowed selector stops
 * nothing, but the cluster then gets no further attempt, revision or replica. Quota is for {@link WithinQuota}.
 */
final class GetsOnlyWhatIsGiven extends Promise {
    /** The most replicas that each was ordered while its namespace selected its cluster. */
    private final Map<Grant, Integer> granted = new HashMap<>();

    private final Set<Place> grantedPlaces = new HashSet<>();

    /** The order of a turn's changes is not known, so the selectors and labels from before it count too. */
    private SimulatedDatabase beforeTheTurn = new SimulatedDatabase();

    private record Place(AttemptId attempt, String namespace, String cluster) {}

    private record Grant(Place place, int revision, Order.Goal goal) {}

    GetsOnlyWhatIsGiven(Simulation world) {
        super(world);
    }

    @Override
    void committed(TurnChanges changes) {
        for (WorkloadChange change : changes.workloads()) {
            for (Attempt attempt : change.after().existing()) {
                if (attempt.goal() == Order.Goal.RUN || attempt.goal() == Order.Goal.RESERVE) {
                    judge(change.after(), attempt);
                }
            }
        }
        if (!changes.namespaces().isEmpty() || !changes.registered().isEmpty()) {
            beforeTheTurn = world.database.backUp();
        }
    }

    @Override
    void restoring(SimulatedDatabase backup) {
        beforeTheTurn = backup;
    }

    private void judge(Workload workload, Attempt attempt) {
        String namespace = workload.key().namespace();
        Place place = new Place(id(workload, attempt), namespace, attempt.cluster());
        Grant grant = new Grant(place, attempt.order().revision(), attempt.goal());
        int replicas = Resting.replicas(attempt.spec());
        if (world.database.selects(namespace, place.cluster()) || beforeTheTurn.selects(namespace, place.cluster())) {
            granted.merge(grant, replicas, Math::max);
            grantedPlaces.add(place);
        } else if (replicas > granted.getOrDefault(grant, -1)) {
            throw broken("revision " + grant.revision() + " of " + workload.key() + " gets " + attempt.goal() + " in "
                    + place.cluster() + ", which its namespace does not select");
        }
    }

    @Override
    void written(Site site, RealObject object, boolean gone) {
        AttemptId attempt = object.metadata().attempt();
        if (attempt == null || gone) {
            return;
        }
        if (!site.owner.allows(object.namespace())) {
            throw broken(object + " is in a namespace that the owner of " + site.name + " denies");
        }
        if (!site.owner.allows(object.tree())) {
            throw broken(object + " is beyond the Pod Security level that the owner of " + site.name + " has set");
        }
        if (!grantedPlaces.contains(new Place(attempt, object.namespace(), site.name))) {
            throw broken(object + " is in " + site.name + ", and was never placed there with its namespace's leave");
        }
    }
}
