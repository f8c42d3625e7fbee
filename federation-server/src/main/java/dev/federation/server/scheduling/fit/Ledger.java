package dev.federation.server.scheduling.fit;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodShape;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Resources;
import dev.federation.server.scheduling.model.ClusterModel;
import dev.federation.server.scheduling.model.Impact;
import dev.federation.server.scheduling.model.IncomingPod;
import dev.federation.server.scheduling.nodefilter.NodeFilters;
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
 * was planned; so after any change, and before anything new is fitted, the open holds are seated again.
 */
public final class Ledger {
    private static final PodShape FILLS_A_NODE = new PodShape(
            "", Map.of(), new Resources(Map.of(Resources.PODS, 1L << 40)), List.of(), List.of(), List.of());

    private final Map<PodFact.Owner, Hold> holds = new HashMap<>();
    /** The holds that may lack pods, oldest first. A workload that is fully bound costs nothing to settle. */
    private final Map<PodFact.Owner, Hold> open = new LinkedHashMap<>();

    private ClusterModel model = new ClusterModel();
    private boolean settled = true;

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
        if (!settled) {
            open.values().forEach(Hold::lift);
            open.values().removeIf(hold -> hold.missing(model) == 0);
            open.values().forEach(hold -> hold.sitWhereItSat(model));
            seatTheRest();
            settled = true;
        }
        return model;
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
        open.values().forEach(Hold::lift);
        open.putAll(holds);
        model = snapshot;
        settled = false;
    }

    public Impact apply(List<Fact> changed, List<Fact.Key> removed) {
        Impact impact = Impact.NONE;
        for (Fact.Key key : removed) {
            reopen(model.ownerOf(key));
            impact = impact.or(model.remove(key));
        }
        for (Fact fact : changed) {
            PodFact.Owner before = model.ownerOf(fact.key());
            reopen(before);
            if (fact instanceof PodFact pod && before == null && open.containsKey(pod.owner())) {
                requireNonNull(open.get(pod.owner())).boundOn(pod.node());
            }
            impact = impact.or(model.put(fact));
        }
        settled &= impact == Impact.NONE;
        return impact;
    }

    /** Starts the hold of a runnable that has no pods yet, on the nodes that a fit has just found. */
    public void reserve(PodFact.Owner owner, PodTemplate template, List<String> nodes) {
        add(owner, new Wanted(template, nodes.size(), 0), nodes).sitAsPlanned(model);
    }

    /** States how many live pods a runnable should have. */
    public void want(PodFact.Owner owner, Wanted pods) {
        Hold hold = holds.get(owner);
        if (hold == null || !hold.template().equals(pods.template())) {
            add(owner, pods, List.of());
        } else if (!hold.wanted().equals(pods)) {
            hold.want(pods);
            reopen(owner);
        } else {
            return;
        }
        settled = false;
    }

    public void release(PodFact.Owner owner) {
        holds.remove(owner);
        Hold hold = open.remove(owner);
        if (hold != null) {
            hold.lift();
            settled = false;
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
        lifted.forEach(Hold::lift);
        try {
            return question.apply(model);
        } finally {
            pods.forEach(pod -> model.nodes().occupy(pod.node(), pod.shape(), false));
            lifted.forEach(hold -> hold.sitAsPlanned(model));
        }
    }

    /** Asks a question of the cluster as it would be with these nodes full. */
    public <T> T besides(Set<String> nodes, Supplier<T> question) {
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
        open.values().stream().filter(hold -> !hold.isSeated(model)).forEach(hold -> seated.put(hold, hold.seats()));
        nodes.forEach(model::put);
        try {
            seatTheRest();
            return question.get();
        } finally {
            seated.forEach((hold, seats) -> hold.keepOnly(seats, model));
            nodes.forEach(node -> model.remove(node.key()));
        }
    }

    /** How many held pods fit no node now. */
    public int unseatedPods() {
        settle();
        return open.values().stream()
                .mapToInt(hold -> hold.missing(model) - hold.seats())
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

    /** As a fit does: the largest first, and round again for pods that need to be beside one that came later. */
    private void seatTheRest() {
        List<Hold> standing = open.values().stream()
                .filter(hold -> !hold.isSeated(model))
                .sorted(Comparator.comparing(Hold::template, BundleFit.LARGEST_POD_FIRST))
                .toList();
        boolean anySat = true;
        while (anySat) {
            anySat = false;
            for (Hold hold : standing) {
                anySat |= hold.sitAnywhere(model);
            }
            standing = standing.stream()
                    .filter(hold ->
                            !hold.isSeated(model) && hold.template().peers().canBeMetByArrivals())
                    .toList();
        }
    }

    private boolean hasSpareNodes(IncomingPod pod, int count) {
        return new NodeFilters(pod, model).allFits().limit(count).count() == count;
    }

    private Hold add(PodFact.Owner owner, Wanted pods, List<String> planned) {
        release(owner);
        Hold hold = new Hold(owner, pods, planned);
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
