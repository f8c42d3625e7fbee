package dev.federation.agent.delegation;

import dev.federation.agent.document.StandIns;
import dev.federation.agent.inventory.Seen;
import dev.federation.api.facts.AttemptId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** One reservation for each attempt that was ordered as a candidate, or that has left a stand-in or a gate. */
final class Reservations {
    private final Map<AttemptId, Reservation> byAttempt = new HashMap<>();
    private final Function<AttemptId, Reservation> factory;

    Reservations(Function<AttemptId, Reservation> factory) {
        this.factory = factory;
    }

    Optional<Reservation> find(AttemptId id) {
        return Optional.ofNullable(byAttempt.get(id));
    }

    void ordered(Order order) {
        AttemptId id = order.delegation().attempt();
        if (order.verb() == Order.Verb.RESERVE) {
            byAttempt.computeIfAbsent(id, factory).seek(StandIns.count(order.delegation()), order.within());
        } else if (order.verb() == Order.Verb.ALLOW) {
            byAttempt.computeIfAbsent(id, factory).allow();
        }
        find(id).ifPresent(Reservation::reviewSoon);
    }

    void changed(AttemptId id, Seen object) {
        if (Reservation.concerns(object)) {
            byAttempt.computeIfAbsent(id, factory);
        }
        find(id).ifPresent(Reservation::reviewSoon);
    }

    /** For an attempt that has no order. */
    void dropIfEmpty(AttemptId id) {
        find(id).filter(Reservation::isEmpty).ifPresent(empty -> byAttempt.remove(id));
    }

    void reviewAll() {
        byAttempt.values().forEach(Reservation::reviewSoon);
    }
}
