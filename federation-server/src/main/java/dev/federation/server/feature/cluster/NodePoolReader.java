package dev.federation.server.feature.cluster;

import dev.federation.api.facts.Resources;
import dev.federation.api.json.Field;
import dev.federation.api.label.Selectors;
import dev.federation.api.model.projection.ResourceFields;
import dev.federation.api.model.projection.Taints;
import dev.federation.api.text.Durations;
import dev.federation.api.text.Names;
import dev.federation.server.core.scheduling.cluster.NodePool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads a registration's {@code scalableNodes}. */
final class NodePoolReader {
    private static final int MAX_POOLS = 50;
    private static final int MAX_NODES = 5000;
    private static final Duration DEFAULT_WAIT = Duration.ofMinutes(10);
    private static final Duration LONGEST_WAIT = Duration.ofHours(24);

    /** The kubelet's default. */
    private static final Resources DEFAULT_ROOM = new Resources(Map.of(Resources.PODS, 110L));

    private NodePoolReader() {}

    static List<NodePool> read(Field list) {
        List<Field> items = list.items();
        if (items.size() > MAX_POOLS) {
            throw list.invalid("has more than " + MAX_POOLS + " pools");
        }
        Set<String> names = new HashSet<>();
        for (Field item : items) {
            Field name = item.only("name", "labels", "taints", "allocatable", "count", "readyWithin")
                    .get("name");
            if (!name.checked(Names::labelValueProblem).text("").isEmpty() && !names.add(name.text())) {
                throw name.invalid("an earlier pool has the same name");
            }
        }
        List<NodePool> pools = new ArrayList<>();
        for (Field item : items) {
            String name = item.get("name").text("");
            pools.add(new NodePool(
                    name.isEmpty() ? takeFreeName(names) : name,
                    labels(item.get("labels")),
                    Taints.read(item.get("taints")),
                    allocatable(item.get("allocatable")),
                    count(item.get("count")),
                    readyWithin(item.get("readyWithin"))));
        }
        return pools;
    }

    private static String takeFreeName(Set<String> taken) {
        int number = 1;
        while (!taken.add("pool-" + number)) {
            number++;
        }
        return "pool-" + number;
    }

    private static Map<String, String> labels(Field labels) {
        Field hostname = labels.get("kubernetes.io/hostname");
        if (hostname.present()) {
            throw hostname.invalid("differs from node to node; give only the labels that all of the pool's have");
        }
        return Selectors.readLabels(labels);
    }

    private static Resources allocatable(Field quantities) {
        if (quantities.entries().isEmpty()) {
            throw quantities.invalid(
                    "is required: what one node offers, as in {\"cpu\": \"32\", \"memory\": \"128Gi\"}");
        }
        Map<String, Long> amounts = new HashMap<>();
        quantities
                .entries()
                .forEach((resource, amount) -> amounts.put(resource, ResourceFields.room(resource, amount)));
        return new Resources(amounts).orElse(DEFAULT_ROOM);
    }

    private static int count(Field field) {
        int count = field.integer(-1);
        if (count < 0 || count > MAX_NODES) {
            throw field.invalid("must be the most nodes that the pool can have, from 0 to " + MAX_NODES);
        }
        return count;
    }

    private static Duration readyWithin(Field field) {
        if (field.node().isNumber()) {
            throw field.invalid("needs a unit, as in 10m");
        }
        Duration wait = field.present() ? field.parsed(Durations::parse) : DEFAULT_WAIT;
        if (wait.isZero() || wait.compareTo(LONGEST_WAIT) > 0) {
            throw field.invalid("must be more than zero, and at most " + Durations.format(LONGEST_WAIT));
        }
        return wait;
    }
}
