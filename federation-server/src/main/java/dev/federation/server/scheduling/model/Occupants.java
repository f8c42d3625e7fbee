package dev.federation.server.scheduling.model;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.PodShape;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;

/**
 * Where the pods of each shape are, bound or held. A rule about other pods then tests each shape once, not each pod.
 */
public final class Occupants {
    private final Map<String, Map<PodShape, Group>> byNamespace = new HashMap<>();
    private final Set<Group> withAntiAffinity = new LinkedHashSet<>();
    private final Set<Group> withHostPorts = new LinkedHashSet<>();

    /** The pods of one shape. */
    public static final class Group {
        private final PodShape shape;
        /** One slot per pod; a terminating pod's is complemented, and so negative. */
        private int[] slots = new int[1];

        private int size;

        private Group(PodShape shape) {
            this.shape = shape;
        }

        public PodShape shape() {
            return shape;
        }

        public void forEachSlot(IntConsumer action) {
            for (int i = 0; i < size; i++) {
                action.accept(slots[i] < 0 ? ~slots[i] : slots[i]);
            }
        }

        /** Leaves out the pods that are terminating. */
        public void forEachLiveSlot(IntConsumer action) {
            for (int i = 0; i < size; i++) {
                if (slots[i] >= 0) {
                    action.accept(slots[i]);
                }
            }
        }

        private void add(int entry) {
            if (size == slots.length) {
                slots = Arrays.copyOf(slots, size * 2);
            }
            slots[size++] = entry;
        }

        /** Searches from the end, where the pods of a trial fit are. */
        private void remove(int entry) {
            int i = size - 1;
            while (slots[i] != entry) {
                i--;
            }
            slots[i] = slots[--size];
        }
    }

    public Set<String> namespaces() {
        return byNamespace.keySet();
    }

    public Collection<Group> in(String namespace) {
        return byNamespace.getOrDefault(namespace, Map.of()).values();
    }

    public Collection<Group> withAntiAffinity() {
        return withAntiAffinity;
    }

    public Collection<Group> withHostPorts() {
        return withHostPorts;
    }

    void add(int slot, PodShape shape, boolean terminating) {
        Group group = byNamespace
                .computeIfAbsent(shape.namespace(), unused -> new HashMap<>())
                .computeIfAbsent(shape, Group::new);
        group.add(terminating ? ~slot : slot);
        if (!shape.antiAffinity().isEmpty()) {
            withAntiAffinity.add(group);
        }
        if (!shape.hostPorts().isEmpty()) {
            withHostPorts.add(group);
        }
    }

    void remove(int slot, PodShape shape, boolean terminating) {
        Map<PodShape, Group> groups = requireNonNull(byNamespace.get(shape.namespace()));
        Group group = requireNonNull(groups.get(shape));
        group.remove(terminating ? ~slot : slot);
        if (group.size == 0) {
            groups.remove(shape);
            withAntiAffinity.remove(group);
            withHostPorts.remove(group);
        }
        if (groups.isEmpty()) {
            byNamespace.remove(shape.namespace());
        }
    }
}
