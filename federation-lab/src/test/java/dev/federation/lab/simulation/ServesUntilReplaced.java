package dev.federation.lab.simulation;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Order;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * The controller of a ready pod, and a ConfigMap that it mounts, stay until a revision that drops them has really been
 * available in that member. Whether a whole copy may be removed is for {@link RemovesForCause}.
 */
final class ServesUntilReplaced extends Promise {
    private final Set<AttemptId> ending = new HashSet<>();

    /** The objects that revisions have dropped, by the service that takes their place. */
    private final Map<Successor, Set<String>> dropped = new HashMap<>();

    private final Map<AttemptId, Set<String>> replaced = new HashMap<>();

    private record Successor(AttemptId attempt, String digest) {}

    ServesUntilReplaced(Simulation world) {
        super(world);
    }

    @Override
    void committed(TurnChanges changes) {
        for (WorkloadChange change : changes.workloads()) {
            for (Attempt attempt : change.after().existing()) {
                AttemptId id = id(change.after(), attempt);
                if (change.gone() || attempt.goal() == Order.Goal.REMOVE || attempt.goal() == Order.Goal.WITHDRAW) {
                    ending.add(id);
                }
                serviceDigest(attempt).map(digest -> new Successor(id, digest)).ifPresent(successor -> {
                    Set<String> ids = dropped.computeIfAbsent(successor, any -> new HashSet<>());
                    attempt.order()
                            .update()
                            .dropped()
                            .forEach(old -> ids.add(old.ref().id()));
                    if (hasProved(change.after(), attempt)) {
                        serves(successor);
                    }
                });
            }
        }
    }

    @Override
    void written(Site site, RealObject object, boolean gone) {
        if (object.isAvailable()) {
            serves(new Successor(object.metadata().attempt(), object.metadata().digest()));
        }
    }

    @Override
    void sent(Site site, ServerMessage message) {
        strays(message).forEach(stray -> ending.add(stray.attempt()));
    }

    @Override
    void deleting(Site site, RealObject object) {
        for (RealObject pod : site.objects()) {
            AttemptId attempt = pod.metadata().attempt();
            if (pod.isServing()
                    && pod.reliesOn(object)
                    && !ending.contains(attempt)
                    && !replaced.getOrDefault(attempt, Set.of()).contains(object.id())) {
                throw broken("the agent of " + site.name + " deletes " + object + " from under " + pod
                        + ", and no successor has served");
            }
        }
    }

    private void serves(Successor successor) {
        replaced.computeIfAbsent(successor.attempt(), any -> new HashSet<>())
                .addAll(dropped.getOrDefault(successor, Set.of()));
    }
}
