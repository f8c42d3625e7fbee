package dev.federation.server.core.scheduling.model;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.AffinityTerm;
import dev.federation.api.facts.PodShape;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Requirement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Where the pods of each shape are, bound or held. A rule about other pods then tests each shape once, not each pod.
 */
public final class PodIndex {
    private static final int MAX_INDEXED_KEYS = 16;

    private final Map<String, Namespace> byNamespace = new HashMap<>();
    private final Set<Group> withHostPorts = new LinkedHashSet<>();

    /** The groups with anti-affinity, indexed by a label that a pod must have to be repelled. */
    private final LabelIndex<Group> repellingByLabel = new LabelIndex<>();

    /** The groups with an anti-affinity term that requires no particular label. */
    private final Set<Group> repellingAny = new LinkedHashSet<>();

    /** Caches the group of the last shape, by identity: replicas come in runs, and a shape is slow to hash. */
    private final IdentityHashMap<PodShape, Group> last = new IdentityHashMap<>(1);

    /** One namespace's groups, indexed only by the label keys that selectors have asked for. */
    private static final class Namespace {
        final Map<PodShape, Group> groups = new HashMap<>();
        final List<String> indexedKeys = new ArrayList<>();
        final LabelIndex<Group> index = new LabelIndex<>();

        boolean indexes(String key) {
            if (!indexedKeys.contains(key) && indexedKeys.size() < MAX_INDEXED_KEYS) {
                indexedKeys.add(key);
                groups.values()
                        .forEach(group -> index.set(key, group.shape.labels().get(key), group, true));
            }
            return indexedKeys.contains(key);
        }
    }

    /** The pods of one shape. */
    public static final class Group {
        private final PodShape shape;
        private final PodSlots slots = new PodSlots();

        private Group(PodShape shape) {
            this.shape = shape;
        }

        public PodShape shape() {
            return shape;
        }

        public void forEachSlot(IntConsumer action) {
            slots.forEach(true, action);
        }

        /** Leaves out the pods that are terminating. */
        public void forEachLiveSlot(IntConsumer action) {
            slots.forEach(false, action);
        }
    }

    public Set<String> namespaces() {
        return byNamespace.keySet();
    }

    public Collection<Group> in(String namespace) {
        Namespace known = byNamespace.get(namespace);
        return known == null ? List.of() : known.groups.values();
    }

    /** Visits each group of the namespace whose labels match, once. */
    public void forEachMatching(String namespace, LabelSelector selector, Consumer<Group> action) {
        Namespace known = byNamespace.get(namespace);
        if (known == null) {
            return;
        }
        Consumer<Group> ifMatching = group -> {
            if (selector.matches(group.shape.labels())) {
                action.accept(group);
            }
        };
        Requirement needed = firstIn(selector);
        if (needed != null && known.indexes(needed.key())) {
            Set.copyOf(needed.values())
                    .forEach(value -> known.index.under(needed.key(), value).forEach(ifMatching));
        } else {
            known.groups.values().forEach(ifMatching);
        }
    }

    /** Visits every group whose anti-affinity selects these labels. It may visit others too, and some twice. */
    public void forEachThatMayRepel(Map<String, String> labels, Consumer<Group> action) {
        repellingAny.forEach(action);
        labels.forEach((key, value) -> repellingByLabel.under(key, value).forEach(action));
    }

    public Collection<Group> withHostPorts() {
        return withHostPorts;
    }

    void add(int slot, PodShape shape, boolean terminating) {
        groupOf(shape).slots.add(slot, terminating);
    }

    void remove(int slot, PodShape shape, boolean terminating) {
        Group group = groupOf(shape);
        group.slots.remove(slot, terminating);
        if (group.slots.count() == 0) {
            last.clear();
            Namespace namespace = requireNonNull(byNamespace.get(shape.namespace()));
            namespace.groups.remove(shape);
            setIndexed(namespace, group, false);
            if (namespace.groups.isEmpty()) {
                byNamespace.remove(shape.namespace());
            }
        }
    }

    private Group groupOf(PodShape shape) {
        Group group = last.get(shape);
        if (group == null) {
            Namespace namespace = byNamespace.computeIfAbsent(shape.namespace(), unused -> new Namespace());
            group = namespace.groups.computeIfAbsent(shape, Group::new);
            if (group.slots.count() == 0) {
                setIndexed(namespace, group, true);
            }
            last.clear();
            last.put(shape, group);
        }
        return group;
    }

    /** Adds the group to every index that applies to it, or removes it. */
    private void setIndexed(Namespace namespace, Group group, boolean indexed) {
        for (String key : namespace.indexedKeys) {
            namespace.index.set(key, group.shape.labels().get(key), group, indexed);
        }
        for (AffinityTerm term : group.shape.antiAffinity()) {
            Requirement needed = firstIn(term.pods());
            if (needed == null) {
                setIndexed(repellingAny, group, indexed);
            } else {
                needed.values().forEach(value -> repellingByLabel.set(needed.key(), value, group, indexed));
            }
        }
        if (!group.shape.hostPorts().isEmpty()) {
            setIndexed(withHostPorts, group, indexed);
        }
    }

    private static void setIndexed(Set<Group> groups, Group group, boolean indexed) {
        if (indexed) {
            groups.add(group);
        } else {
            groups.remove(group);
        }
    }

    private static @Nullable Requirement firstIn(LabelSelector selector) {
        for (Requirement requirement : selector.requirements()) {
            if (requirement.operator() == Requirement.Operator.IN) {
                return requirement;
            }
        }
        return null;
    }
}
