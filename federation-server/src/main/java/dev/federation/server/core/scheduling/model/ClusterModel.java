package dev.federation.server.core.scheduling.model;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.MemberFact;
import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.Resources;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One cluster as its agent last described it. Any thread may build it, but only one may use it afterwards. */
public final class ClusterModel {
    private static final int MAX_RESOURCES = 1000;

    private final NodeTable nodes = new NodeTable();
    private final AwaitedNodes awaited = new AwaitedNodes();
    private final Map<String, PodFact> pods = new HashMap<>();
    private final Map<PodFact.Owner, Set<PodFact>> livePodsByOwner = new HashMap<>();
    private final ClusterObjects objects = new ClusterObjects();
    private final AssumedClaims assumedClaims = new AssumedClaims();
    private final MemoryEstimate memory = new MemoryEstimate();

    public NodeTable nodes() {
        return nodes;
    }

    /** How many nodes have had pods bound to them, and are not in the snapshot yet. */
    public int awaitedNodes() {
        return awaited.count();
    }

    public ClusterObjects objects() {
        return objects;
    }

    public AssumedClaims assumedClaims() {
        return assumedClaims;
    }

    /** The bound pods, to be read only. */
    public Collection<PodFact> pods() {
        return pods.values();
    }

    /** A runnable's bound pods that are not terminating. */
    public Set<PodFact> livePods(PodFact.Owner owner) {
        return livePodsByOwner.getOrDefault(owner, Set.of());
    }

    /** Empty for the key of anything but a bound pod. */
    public Optional<PodFact> pod(Fact.Key key) {
        return Optional.ofNullable(key.kind().equals(PodFact.KIND) ? pods.get(key.id()) : null);
    }

    /** A copy of the snapshot, from which {@link #put} rebuilds this model. */
    public List<Fact> facts() {
        List<Fact> facts = new ArrayList<>(pods.size() + nodes.count());
        objects.facts().forEach(facts::add);
        nodes.all().forEach(facts::add);
        facts.addAll(pods.values());
        return facts;
    }

    /**
     * Why these facts must not be added: the snapshot is over a limit, or their new resource names and nodes would take
     * it over. The facts' own size counts only once they are added.
     */
    public Optional<String> excess(List<Fact> coming, long maxBytes) {
        NodeResources nodeResources = nodes.resources();
        Set<String> fresh = new HashSet<>();
        for (Fact fact : coming) {
            Resources named = fact instanceof PodFact pod ? pod.shape().requests() : Resources.NONE;
            named = fact instanceof NodeFact node ? node.allocatable() : named;
            for (String name : named.amounts().keySet()) {
                if (!nodeResources.names().contains(name)) {
                    fresh.add(name);
                }
            }
        }
        long resources = (long) nodeResources.names().size() + fresh.size();
        if (resources > MAX_RESOURCES) {
            return Optional.of("names more than " + MAX_RESOURCES + " resources, which is the limit");
        }
        return memory.bytes() + resources * (nodeResources.slots() + coming.size()) * Long.BYTES > maxBytes
                ? Optional.of("takes more memory than the limit of " + (maxBytes >> 20)
                        + " MiB (federation.limits.snapshot-memory)")
                : Optional.empty();
    }

    public ChangeImpact put(Fact fact) {
        if (fact instanceof PodFact pod) {
            return putPod(pod);
        }
        memory.count(stored(fact.key()), -1);
        memory.count(fact, 1);
        if (fact instanceof NodeFact node) {
            awaited.arrived(node.name());
            return nodes.put(FactInterner.intern(node)) ? ChangeImpact.ROOM : ChangeImpact.NONE;
        }
        if (!objects.put(fact)) {
            return ChangeImpact.NONE;
        }
        return fact instanceof MemberFact ? ChangeImpact.RULES : ChangeImpact.ROOM;
    }

    public ChangeImpact remove(Fact.Key key) {
        Fact before = stored(key);
        boolean removed = switch (key.kind()) {
            case NodeFact.KIND -> nodes.remove(key.id());
            case PodFact.KIND -> removePod(key.id());
            case MemberFact.KIND -> false;
            default -> objects.remove(key);
        };
        memory.count(removed ? before : null, -1);
        return removed ? ChangeImpact.ROOM : ChangeImpact.NONE;
    }

    /** The stored fact with this key. Null for a pod, whose memory is counted where it is put and removed. */
    private @Nullable Fact stored(Fact.Key key) {
        if (key.kind().equals(NodeFact.KIND)) {
            int slot = nodes.slotOf(key.id());
            return slot < 0 ? null : nodes.node(slot);
        }
        return objects.find(key.kind(), key.id()).orElse(null);
    }

    private ChangeImpact putPod(PodFact fact) {
        PodFact before = pods.get(fact.id());
        if (fact.equals(before)) {
            return ChangeImpact.NONE;
        }
        boolean newlyBound = before == null || !before.node().equals(fact.node());
        boolean aheadOfNode = nodes.slotOf(fact.node()) < 0 && (newlyBound || awaited.contains(fact.node()));
        boolean replaced = removePod(fact.id());
        PodFact pod = FactInterner.intern(fact);
        pods.put(pod.id(), pod);
        memory.count(pod, 1);
        nodes.occupy(pod.node(), pod.shape(), pod.terminating());
        if (aheadOfNode) {
            awaited.addPod(pod);
        }
        PodFact.Owner owner = pod.owner();
        if (owner != null && !pod.terminating()) {
            livePodsByOwner.computeIfAbsent(owner, unused -> new HashSet<>()).add(pod);
        }
        // A federation pod ends a hold, which frees room if the hold was on another node.
        return replaced || owner != null ? ChangeImpact.ROOM : ChangeImpact.PODS;
    }

    private boolean removePod(String id) {
        PodFact pod = pods.remove(id);
        if (pod == null) {
            return false;
        }
        memory.count(pod, -1);
        awaited.removePod(pod);
        nodes.vacate(pod.node(), pod.shape(), pod.terminating());
        if (pod.owner() != null) {
            livePodsByOwner.computeIfPresent(
                    pod.owner(), (owner, live) -> live.remove(pod) && live.isEmpty() ? null : live);
        }
        return true;
    }
}
