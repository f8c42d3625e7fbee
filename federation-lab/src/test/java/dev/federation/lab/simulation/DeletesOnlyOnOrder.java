package dev.federation.lab.simulation;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Order;
import java.util.HashSet;
import java.util.Set;

/** The agent removes only what a committed order or an operator names, and touches nothing that it did not create. */
final class DeletesOnlyOnOrder extends Promise {
    private final Set<Named> named = new HashSet<>();
    private final Set<String> claimsOfStatefulSets = new HashSet<>();

    /** A companion belongs to no one attempt, so its attempt is null. */
    private record Named(String cluster, String namespace, AttemptId attempt, String object) {
        static Named of(String cluster, String namespace, AttemptId attempt, String object) {
            return new Named(cluster, namespace, object.startsWith("ConfigMap/") ? null : attempt, object);
        }
    }

    DeletesOnlyOnOrder(Simulation world) {
        super(world);
    }

    @Override
    void committed(TurnChanges changes) {
        for (WorkloadChange change : changes.workloads()) {
            String namespace = change.after().key().namespace();
            for (Attempt attempt : change.after().existing()) {
                Order order = attempt.order();
                AttemptId id = new AttemptId(change.after().id(), attempt.number());
                boolean ends = attempt.goal() == Order.Goal.REMOVE || attempt.goal() == Order.Goal.WITHDRAW;
                (ends ? order.objects() : order.update().dropped())
                        .forEach(object -> named.add(Named.of(
                                attempt.cluster(), namespace, id, object.ref().id())));
                // A Pod or Job cannot be changed, so a revision that changes one orders the old one removed.
                share(attempt).stream()
                        .filter(pods -> pods.kind().runsOnce()
                                && order.update().changed().contains(pods.ref().id()))
                        .forEach(pods -> named.add(Named.of(
                                attempt.cluster(), namespace, id, pods.ref().id())));
            }
        }
    }

    @Override
    void written(Site site, RealObject object, boolean gone) {
        if (object.isClaim() && !object.metadata().controllerUid().isEmpty()) {
            claimsOfStatefulSets.add(object.metadata().uid());
        }
    }

    /** The agent takes its StatefulSet's name off the PVCs that are to outlive that. */
    @Override
    void patching(Site site, RealObject object) {
        if (!claimsOfStatefulSets.contains(object.metadata().uid())) {
            requireOurs(site, object);
        }
    }

    private void requireOurs(Site site, RealObject object) {
        if (object.metadata().federation().isEmpty()) {
            throw broken("the agent of " + site.name + " touches " + object + ", which it did not create");
        }
    }

    @Override
    void sent(Site site, ServerMessage message) {
        strays(message)
                .forEach(stray -> named.add(Named.of(
                        site.name,
                        stray.namespace(),
                        stray.attempt(),
                        stray.ref().id())));
    }

    @Override
    void deleting(Site site, RealObject object) {
        requireOurs(site, object);
        if (!object.isStandIn()
                && !named.contains(Named.of(
                        site.name, object.namespace(), object.metadata().attempt(), object.runnable()))) {
            throw broken("the agent of " + site.name + " deletes " + object + " without an order");
        }
    }
}
