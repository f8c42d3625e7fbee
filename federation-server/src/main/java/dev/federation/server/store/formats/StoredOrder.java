package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.map;
import static dev.federation.server.store.formats.Mapping.mapValues;

import dev.federation.server.core.workload.Fitting;
import dev.federation.server.core.workload.Order;
import dev.federation.server.store.formats.StoredRun.StoredRunKey;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * What an attempt's cluster is to have.
 *
 * @param spec its index in the row
 */
record StoredOrder(
        int revision,
        int spec,
        StoredOverrides overrides,
        Map<String, StoredSelector> pinned,
        Duration scaleUp,
        Map<String, StoredPodCost> earlierCosts,
        List<StoredRunKey> runs,
        List<StoredRunKey> skipped,
        int sequence,
        long revisedAt,
        boolean resized,
        List<StoredObject> dropped,
        Set<String> changed,
        Map<String, List<String>> preferredNodes) {

    static StoredOrder of(Order order, SpecTable specs) {
        Fitting fitting = order.fitting();
        Order.Update update = order.update();
        return new StoredOrder(
                order.revision(),
                specs.indexOf(order.spec()),
                StoredOverrides.of(fitting.overrides()),
                mapValues(fitting.pinned(), StoredSelector::of),
                fitting.scaleUp(),
                mapValues(fitting.earlierCosts(), StoredPodCost::of),
                map(order.runs(), StoredRunKey::of),
                map(order.skipped(), StoredRunKey::of),
                update.sequence(),
                update.revisedAt(),
                update.resized(),
                map(update.dropped(), StoredObject::of),
                new TreeSet<>(update.changed()),
                order.preferredNodes());
    }

    Order toDomain(SpecTable specs) {
        return new Order(
                revision,
                specs.get(spec),
                new Fitting(
                        overrides.toDomain(),
                        mapValues(pinned, StoredSelector::toDomain),
                        scaleUp,
                        mapValues(earlierCosts, StoredPodCost::toDomain)),
                map(runs, StoredRunKey::toDomain),
                map(skipped, StoredRunKey::toDomain),
                new Order.Update(sequence, revisedAt, resized, map(dropped, StoredObject::toDomain), changed),
                preferredNodes);
    }
}
