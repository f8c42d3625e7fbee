package dev.federation.agent.reconcile.reserve;

import dev.federation.agent.cache.ObservedObject;
import dev.federation.agent.document.StandInRenderer;
import dev.federation.agent.reconcile.shared.AttemptOrder;
import dev.federation.api.facts.AttemptId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** One reservation for each attempt that was ordered as a candidate, or that has a stand-in or a gated pod. */
public final class StandInReservations {
    private final Map<AttemptId, StandInReservation> byAttempt = new HashMap<>();
    private final Function<AttemptId, StandInReservation> factory;

    public StandInReservations(Function<AttemptId, StandInReservation> factory) {
        this.factory = factory;
    }

    public Optional<StandInReservation> find(AttemptId id) {
        return Optional.ofNullable(byAttempt.get(id));
    }

    public void orderReceived(AttemptOrder order) {
        AttemptId id = order.delegation().attempt();
        if (order.verb() == AttemptOrder.Verb.RESERVE) {
            byAttempt.computeIfAbsent(id, factory).reserve(StandInRenderer.count(order.delegation()), order.within());
        } else if (order.verb() == AttemptOrder.Verb.ALLOW) {
            byAttempt.computeIfAbsent(id, factory).allow();
        }
        find(id).ifPresent(StandInReservation::reviewSoon);
    }

    public void changed(AttemptId id, ObservedObject object) {
        if (StandInReservation.isStandInOrGatedPod(object)) {
            byAttempt.computeIfAbsent(id, factory);
        }
        find(id).ifPresent(StandInReservation::reviewSoon);
    }

    /** Call only for an attempt that has no order. */
    public void dropIfEmpty(AttemptId id) {
        find(id).filter(StandInReservation::isEmpty).ifPresent(empty -> byAttempt.remove(id));
    }

    public void reviewAll() {
        byAttempt.values().forEach(StandInReservation::reviewSoon);
    }
}
