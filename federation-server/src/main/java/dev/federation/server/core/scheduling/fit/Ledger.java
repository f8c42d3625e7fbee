package dev.federation.server.core.scheduling.fit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.federation.api.facts.ClaimFact;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodShape;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.QuotaFact;
import dev.federation.api.facts.Resources;
import dev.federation.api.facts.ServiceFact;
import dev.federation.api.facts.VolumeFact;
import dev.federation.server.core.scheduling.model.ChangeImpact;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The room that one cluster has promised to pods that are not bound yet. As in kube-scheduler's cache, such a pod is
 * <em>assumed</em> on a node, where it counts as if it were bound, and is later <em>forgotten</em>.
 *
 * <p>A hold is derived, not counted up and down: it is the pods that a runnable should have, less its live pods in the
 * snapshot. So room is counted once whatever the order of events. The member's scheduler may bind a pod where another
 * was planned. So after any change, and before the next fit, the affected holds are assumed again.
 */
public final class Ledger {
    private static final PodShape FILLS_A_NODE = new PodShape(
            "", Map.of(), new Resources(Map.of(Resources.PODS, 1L << 40)), List.of(), List.of(), List.of());

    private static final int MAX_BIND_TIMES = 1024;

    private final Map<PodFact.Owner, Hold> holds = new HashMap<>();
    /** The holds that may lack pods, oldest first. A workload that is fully bound costs nothing to settle. */
    private final Map<PodFact.Owner, Hold> open = new LinkedHashMap<>();

    private ClusterModel model = new ClusterModel();
    private final QueueingHints hints = new QueueingHints();
    /**
     * By pod id, when the pod was bound, in the time of {@link #hints}. Only the latest are kept; others count as 0.
     */
    private final Map<String, Long> boundAt = new LinkedHashMap<>();

    /** The changes since the last {@link #settle()}; null if there are none. */
    private @Nullable HoldInvalidation invalidation;

    /**
     * A runnable's pods that are placed and not bound yet.
     *
     * @param nodes where they are assumed; fewer than {@code missing} if some fit nowhere now
     */
    public record Held(PodFact.Owner owner, IncomingPod pod, int missing, List<String> nodes) {}

    /** The snapshot. Its free room is only right after {@link #settle()}. */
    public ClusterModel model() {
        return model;
    }

    /** The snapshot, with the pods of every hold assumed in it. */
    public ClusterModel settle() {
        HoldInvalidation changes = invalidation;
        if (changes != null) {
            invalidation = null;
            changes.invalidate(open.values(), model, this::recordFreedRoom);
            for (Hold hold : open.values()) {
                if (hold.isForgotten() && !hold.assumeOnPreviousNodes(model)) {
                    recordFreedRoom(hold);
                }
            }
            open.values().removeIf(hold -> {
                boolean complete = hold.missing(model) == 0;
                if (complete) {
                    hold.forgetAll();
                }
                return complete;
            });
            // Pods that were waiting for scalable nodes and now have real ones free the scalable ones for others.
            assumeRest().forEach(this::recordFreedRoom);
        }
        return model;
    }

    /** The record of this cluster's changes, brought up to date by settling. */
    public QueueingHints queueingHints() {
        settle();
        return hints;
    }

    /** Something outside the snapshot has changed that affects what fits here. */
    public void rulesChanged() {
        hints.changedEverything();
    }

    /** Something outside the snapshot has changed that affects what fits here for one namespace. */
    public void rulesChanged(String namespace) {
        hints.changedIn(namespace);
    }

    public List<Held> heldIn(String namespace) {
        settle();
        return open.values().stream()
                .filter(hold -> hold.template().namespace().equals(namespace))
                .map(hold -> hold.held(model))
                .toList();
    }

    /** The room that holds take on nodes. A pod that fits nowhere now takes none. */
    public Resources held() {
        settle();
        return open.values().stream().map(Hold::taken).reduce(Resources.NONE, Resources::plus);
    }

    public void replace(ClusterModel snapshot) {
        open.values().forEach(Hold::forgetAll);
        open.putAll(holds);
        model = snapshot;
        boundAt.clear();
        pendingInvalidation().everythingChanged();
        hints.changedEverything();
    }

    public ChangeImpact apply(List<Fact> changed, List<Fact.Key> removed) {
        ChangeImpact impact = ChangeImpact.NONE;
        for (Fact.Key key : removed) {
            PodFact before = model.pod(key).orElse(null);
            impact = impact.or(recordChange(key, before, null, model.remove(key)));
        }
        for (Fact fact : changed) {
            PodFact before = model.pod(fact.key()).orElse(null);
            if (fact instanceof NodeFact node && model.nodes().isUnknown(node.name())) {
                impact = impact.or(model.put(node));
                hints.changedEverything();
                pendingInvalidation().nodeAdded();
            } else {
                impact = impact.or(recordChange(fact.key(), before, fact, model.put(fact)));
            }
        }
        return impact;
    }

    /** Starts the hold of a runnable that has no pods yet, on the nodes that a fit has just found. */
    public void reserve(PodFact.Owner owner, PodTemplate template, List<String> nodes) {
        add(owner, new Wanted(template, nodes.size(), 0), nodes).assumeAsPlanned(model);
    }

    /** States how many live pods a runnable should have. */
    public void want(PodFact.Owner owner, Wanted pods) {
        Hold hold = holds.get(owner);
        if (hold == null || !hold.template().equals(pods.template())) {
            add(owner, pods, List.of());
        } else if (!hold.wanted().equals(pods)) {
            if (pods.count() < hold.wanted().count()) {
                recordFreedRoom(hold);
            }
            hold.want(pods);
            reopen(owner);
        } else {
            return;
        }
        pendingInvalidation();
    }

    public void release(PodFact.Owner owner) {
        holds.remove(owner);
        Hold hold = open.remove(owner);
        if (hold != null) {
            hold.forgetAll();
            recordFreedRoom(hold);
            pendingInvalidation().left(hold.template().shape());
        }
    }

    /** Runs a what-if query on the cluster without these runnables' pods and holds. */
    public <T> T without(Set<PodFact.Owner> owners, Function<ClusterModel, T> question) {
        settle();
        if (owners.isEmpty()) {
            return question.apply(model);
        }
        List<PodFact> pods =
                owners.stream().flatMap(owner -> model.livePods(owner).stream()).toList();
        List<Hold> forgotten =
                owners.stream().map(open::get).filter(Objects::nonNull).toList();
        pods.forEach(pod -> model.nodes().vacate(pod.node(), pod.shape(), false));
        forgotten.forEach(Hold::forgetAll);
        try {
            return question.apply(model);
        } finally {
            pods.forEach(pod -> model.nodes().occupy(pod.node(), pod.shape(), false));
            forgotten.forEach(hold -> hold.assumeAsPlanned(model));
        }
    }

    /** Runs a what-if query on the cluster with these nodes full. */
    public <T> T withFullNodes(Set<String> nodes, Supplier<T> question) {
        settle();
        nodes.forEach(node -> model.nodes().occupy(node, FILLS_A_NODE, false));
        try {
            return question.get();
        } finally {
            nodes.forEach(node -> model.nodes().vacate(node, FILLS_A_NODE, false));
        }
    }

    /**
     * Runs a what-if query on the cluster with these nodes added. Held pods that fit no real node take their room on
     * the added nodes first.
     */
    public <T> T with(List<NodeFact> nodes, Supplier<T> question) {
        settle();
        Map<Hold, Integer> before = new LinkedHashMap<>();
        open.values().stream().filter(this::hasPodsWithoutNode).forEach(hold -> before.put(hold, hold.assumedCount()));
        return model.nodes().with(nodes, () -> {
            try {
                assumeRest();
                return question.get();
            } finally {
                before.forEach((hold, count) -> hold.keepOnly(count, model));
            }
        });
    }

    /** How many held pods fit no node now. */
    public int podsWithoutNode() {
        settle();
        return open.values().stream()
                .filter(this::hasPodsWithoutNode)
                .mapToInt(hold -> hold.missing(model) - hold.assumedCount())
                .sum();
    }

    /** Whether the member's scheduler could leave a held pod without a node by choosing other nodes than planned. */
    public boolean isTight() {
        settle();
        return TightFit.isTight(open.values(), model);
    }

    /**
     * Assumes the held pods that have no node yet. As in a fit, the largest go first, and pods that depend on a later
     * one get another round. Returns the holds that gained nodes.
     */
    private List<Hold> assumeRest() {
        List<Hold> assumed = new ArrayList<>();
        List<Hold> unassumed = open.values().stream()
                .filter(this::hasPodsWithoutNode)
                .sorted(Comparator.comparing(Hold::template, BundleFit.LARGEST_POD_FIRST))
                .toList();
        boolean anyAssumed = true;
        while (anyAssumed) {
            anyAssumed = false;
            for (Hold hold : unassumed) {
                if (hold.assumeRest(model)) {
                    anyAssumed = true;
                    assumed.add(hold);
                }
            }
            unassumed = unassumed.stream()
                    .filter(hold -> !hold.isFullyAssumed(model)
                            && hold.template().peers().canBeMetByArrivals())
                    .toList();
        }
        return assumed;
    }

    /** Records a change that has already been applied to the snapshot, and returns its impact. */
    private ChangeImpact recordChange(
            Fact.Key key, @Nullable PodFact before, @Nullable Fact after, ChangeImpact impact) {
        if (impact == ChangeImpact.NONE) {
            return impact;
        }
        switch (key.kind()) {
            case PodFact.KIND -> recordPodChange(before, (PodFact) after);
            case QuotaFact.KIND, ServiceFact.KIND -> hints.changedIn(namespaceOf(key));
            case ClaimFact.KIND, VolumeFact.KIND -> {
                hints.changedStorage();
                if (key.kind().equals(ClaimFact.KIND)) {
                    hints.changedIn(namespaceOf(key));
                }
                pendingInvalidation().storageChanged();
            }
            default -> {
                hints.changedEverything();
                pendingInvalidation().everythingChanged();
            }
        }
        return impact;
    }

    private void recordPodChange(@Nullable PodFact before, @Nullable PodFact after) {
        if (before != null) {
            reopen(before.owner());
            pendingInvalidation().left(before.shape());
            boolean stays = after != null
                    && after.node().equals(before.node())
                    && after.shape().equals(before.shape());
            if (stays) {
                hints.changedIn(before.shape().namespace());
                pendingInvalidation().arrived(requireNonNull(after));
                return;
            }
            hints.freed(before.shape().namespace(), requireNonNullElse(boundAt.remove(before.id()), 0L));
        }
        if (after != null) {
            pendingInvalidation().arrived(after);
            boundAt.put(after.id(), hints.changedIn(after.shape().namespace()));
            if (boundAt.size() > MAX_BIND_TIMES) {
                boundAt.remove(boundAt.keySet().iterator().next());
            }
            Hold hold = before == null ? open.get(after.owner()) : null;
            if (hold != null) {
                // The pod takes over room from the hold, which had it on this node, another or a scalable one.
                hold.boundOn(after.node());
                recordFreedRoom(hold);
            }
        }
    }

    private static String namespaceOf(Fact.Key key) {
        return key.id().split("/", 2)[0];
    }

    private HoldInvalidation pendingInvalidation() {
        if (invalidation == null) {
            invalidation = new HoldInvalidation();
        }
        return invalidation;
    }

    private void recordFreedRoom(Hold hold) {
        hints.freed(hold.template().namespace(), hold.since);
    }

    /** A forgotten hold does not count: a what-if query has left it out on purpose. */
    private boolean hasPodsWithoutNode(Hold hold) {
        return !hold.isForgotten() && !hold.isFullyAssumed(model);
    }

    private Hold add(PodFact.Owner owner, Wanted pods, List<String> planned) {
        release(owner);
        Hold hold =
                new Hold(owner, pods, planned, hints.changedIn(pods.template().namespace()));
        holds.put(owner, hold);
        open.put(owner, hold);
        return hold;
    }

    private void reopen(PodFact.@Nullable Owner owner) {
        Hold hold = holds.get(owner);
        if (owner != null && hold != null) {
            open.putIfAbsent(owner, hold);
        }
    }
}
