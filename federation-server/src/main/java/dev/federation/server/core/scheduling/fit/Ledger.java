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
import dev.federation.server.core.scheduling.nodefilter.NodeFilters;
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
 * The room that one cluster has promised to pods that are not bound yet.
 *
 * <p>Nothing is counted up and down. A hold is the pods that a runnable should have, less its live pods in the
 * snapshot, so room is counted once whatever the order of events. The member's scheduler may bind a pod where another
 * was planned; so after any change, and before anything new is fitted, the holds that it bears on are seated again.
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
    /** By pod id, when it was bound, in the log's count. Only the latest are kept; the others count as ancient. */
    private final Map<String, Long> boundAt = new LinkedHashMap<>();

    /** Null while every hold is seated. */
    private @Nullable HoldInvalidation invalidation;

    /**
     * A runnable's pods that are placed and not bound yet.
     *
     * @param nodes where they are seated; fewer than are missing if some fit nowhere now
     */
    public record Held(PodFact.Owner owner, IncomingPod pod, int missing, List<String> nodes) {}

    /** The snapshot. Its free room is only right after {@link #settle()}. */
    public ClusterModel model() {
        return model;
    }

    /** The snapshot with every hold seated in it. */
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
            // Pods that counted on nodes to come, and now have real ones, leave those to others.
            assumeRest().forEach(this::recordFreedRoom);
        }
        return model;
    }

    /** What has changed here, with every hold seated. */
    public QueueingHints queueingHints() {
        settle();
        return hints;
    }

    /** Something has changed that bears on fits here, and is no part of the snapshot. */
    public void rulesChanged() {
        hints.changedEverything();
    }

    /** The same, if it bears only on the fits of one namespace. */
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

    /** Asks a question of the cluster as it would be without these runnables' pods and holds. */
    public <T> T without(Set<PodFact.Owner> owners, Function<ClusterModel, T> question) {
        settle();
        if (owners.isEmpty()) {
            return question.apply(model);
        }
        List<PodFact> pods =
                owners.stream().flatMap(owner -> model.livePods(owner).stream()).toList();
        List<Hold> lifted =
                owners.stream().map(open::get).filter(Objects::nonNull).toList();
        pods.forEach(pod -> model.nodes().vacate(pod.node(), pod.shape(), false));
        lifted.forEach(Hold::forgetAll);
        try {
            return question.apply(model);
        } finally {
            pods.forEach(pod -> model.nodes().occupy(pod.node(), pod.shape(), false));
            lifted.forEach(hold -> hold.assumeAsPlanned(model));
        }
    }

    /** Asks a question of the cluster as it would be with these nodes full. */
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
     * Asks a question of the cluster as it would be with these nodes too. Held pods that fit no real one take theirs
     * first.
     */
    public <T> T with(List<NodeFact> nodes, Supplier<T> question) {
        settle();
        Map<Hold, Integer> seated = new LinkedHashMap<>();
        open.values().stream().filter(this::hasPodsWithoutNode).forEach(hold -> seated.put(hold, hold.assumedCount()));
        return model.nodes().with(nodes, () -> {
            try {
                assumeRest();
                return question.get();
            } finally {
                seated.forEach((hold, seats) -> hold.keepOnly(seats, model));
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

    /**
     * Whether the member's scheduler could strand a held pod by choosing other nodes than the ledger did. It cannot if
     * the pods are all alike, nor if each has more spare nodes than there are pods to take them, unless one must be
     * beside another.
     */
    public boolean isTight() {
        settle();
        Map<List<Object>, IncomingPod> kinds = new HashMap<>();
        int pods = 0;
        boolean leaning = false;
        for (Hold hold : open.values()) {
            IncomingPod pod = hold.pod(model);
            PodTemplate template = pod.template();
            kinds.putIfAbsent(
                    List.of(
                            pod.shape().requests(),
                            template.nodeSelector(),
                            template.pinned(),
                            template.tolerations(),
                            template.peers(),
                            template.hostPorts()),
                    pod);
            leaning |= !template.peers().affinity().isEmpty();
            pods += hold.missing(model);
        }
        int others = pods - 1;
        return (leaning && others > 0)
                || (kinds.size() > 1 && !kinds.values().stream().allMatch(pod -> hasSpareNodes(pod, others)));
    }

    /**
     * As a fit does: the largest first, and round again for pods that need to be beside one that came later. Returns
     * the holds that got seats.
     */
    private List<Hold> assumeRest() {
        List<Hold> sat = new ArrayList<>();
        List<Hold> standing = open.values().stream()
                .filter(this::hasPodsWithoutNode)
                .sorted(Comparator.comparing(Hold::template, BundleFit.LARGEST_POD_FIRST))
                .toList();
        boolean anySat = true;
        while (anySat) {
            anySat = false;
            for (Hold hold : standing) {
                if (hold.assumeRest(model)) {
                    anySat = true;
                    sat.add(hold);
                }
            }
            standing = standing.stream()
                    .filter(hold -> !hold.isFullyAssumed(model)
                            && hold.template().peers().canBeMetByArrivals())
                    .toList();
        }
        return sat;
    }

    /** Notes a change that has been made to the snapshot, and returns its impact. */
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
                // The pod has its room from the hold: from a seat here, from one elsewhere, or from a node to come.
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

    /** One that is lifted is left out of a question, and is to stay so. */
    private boolean hasPodsWithoutNode(Hold hold) {
        return !hold.isForgotten() && !hold.isFullyAssumed(model);
    }

    private boolean hasSpareNodes(IncomingPod pod, int count) {
        return new NodeFilters(pod, model).allFits().limit(count).count() == count;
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
