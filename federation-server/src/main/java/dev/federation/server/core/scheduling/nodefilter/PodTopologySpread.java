package dev.federation.server.core.scheduling.nodefilter;

import dev.federation.api.facts.PodShape;
import dev.federation.api.facts.SpreadConstraint;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import dev.federation.server.core.scheduling.model.NodeTable;
import dev.federation.server.core.scheduling.model.Topology;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** With the pod in it, a domain may have at most {@code maxSkew} more matching pods than the emptiest domain. */
final class PodTopologySpread implements NodeFilter {
    @Override
    public NodeCheck prepare(IncomingPod pod, ClusterModel cluster) {
        List<SpreadConstraint> constraints = pod.template().peers().spread();
        if (constraints.isEmpty()) {
            return NodeCheck.PASS;
        }
        NodeTable nodes = cluster.nodes();
        // A node takes part only if it has the label of every constraint.
        BitSet labelled = nodes.slots();
        constraints.forEach(constraint ->
                labelled.and(nodes.topology(constraint.topologyKey()).labelled()));
        BitSet selected = (BitSet) labelled.clone();
        selected.and(nodes.acceptedBy(new NodeAffinity.Selected(pod.template().nodeSelector())));
        selected.and(nodes.acceptedBy(ServiceAffinity.rule(pod)));
        BitSet tolerated =
                nodes.acceptedBy(new TaintToleration.Tolerated(pod.template().tolerations()));
        List<NodeCheck> checks = new ArrayList<>();
        for (SpreadConstraint constraint : new LinkedHashSet<>(constraints)) {
            BitSet counted = (BitSet) (constraint.honorsAffinity() ? selected : labelled).clone();
            if (constraint.honorsTaints()) {
                counted.and(tolerated);
            }
            checks.add(new Skew(constraint, pod.shape(), nodes, counted));
        }
        return AllChecks.of(checks);
    }

    /** Only the counted nodes make up the domains, and only the pods on them count. */
    private static final class Skew implements NodeCheck {

        private final SpreadConstraint constraint;
        private final Topology topology;
        private final BitSet counted;
        private final BitSet domains = new BitSet();
        private final int[] pods;
        private final boolean selectsItself;

        /** The pods in the emptiest domain, and how many domains have no more. */
        private int fewest;

        private int emptiest;

        /** The slots that pass. Null until a search has to skip a node, which a single pod's search often need not. */
        private @Nullable BitSet open;

        /** While {@code open} is set: the domains that are not in it, by their number of pods. */
        private final NavigableMap<Integer, List<Integer>> closed = new TreeMap<>();

        Skew(SpreadConstraint constraint, PodShape pod, NodeTable nodes, BitSet counted) {
            this.constraint = constraint;
            this.counted = counted;
            topology = nodes.topology(constraint.topologyKey());
            pods = new int[topology.end()];
            selectsItself = constraint.pods().matches(pod.labels());
            counted.stream().forEach(slot -> domains.set(topology.domainOf(slot)));
            nodes.podIndex()
                    .forEachMatching(pod.namespace(), constraint.pods(), group -> group.forEachLiveSlot(this::count));
            findFewest();
        }

        @Override
        public boolean passes(int slot) {
            int domain = topology.domainOf(slot);
            return domain != Topology.NONE && allows(pods[domain]);
        }

        @Override
        public int next(int from, NodeTable nodes) {
            if (passes(from)) {
                return from;
            }
            if (open == null) {
                open = (BitSet) topology.labelled().clone();
                for (int domain = 0; domain < pods.length; domain++) {
                    closeIfFull(domain, open);
                }
            }
            return open.nextSetBit(from);
        }

        private boolean allows(int podsInDomain) {
            return podsInDomain + (selectsItself ? 1 : 0) - fewest <= constraint.maxSkew();
        }

        private void closeIfFull(int domain, BitSet slots) {
            if (!allows(pods[domain])) {
                topology.mark(domain, slots, false);
                closed.computeIfAbsent(pods[domain], unused -> new ArrayList<>())
                        .add(domain);
            }
        }

        @Override
        public void retainPassing(BitSet slots, FailureCounter failures) {
            String key = constraint.topologyKey();
            NodeCheck.of(topology.labelled()::get, "Node lacks the label " + key + ", which the pod spreads over")
                    .andThen(NodeCheck.of(this::passes, "Node does not match the pod's topology spread over " + key))
                    .retainPassing(slots, failures);
        }

        @Override
        public boolean addPod(int slot) {
            if (!selectsItself || !count(slot)) {
                return true;
            }
            if (pods[topology.domainOf(slot)] == fewest + 1 && --emptiest == 0) {
                findFewest();
            }
            BitSet slots = open;
            if (slots != null) {
                closeIfFull(topology.domainOf(slot), slots);
                while (!closed.isEmpty() && allows(closed.firstKey())) {
                    closed.pollFirstEntry().getValue().forEach(domain -> topology.mark(domain, slots, true));
                }
            }
            return true;
        }

        /** Returns whether a pod there counts. As in kube-scheduler, an empty selector counts none. */
        private boolean count(int slot) {
            boolean counts =
                    counted.get(slot) && !constraint.pods().requirements().isEmpty();
            if (counts) {
                pods[topology.domainOf(slot)]++;
            }
            return counts;
        }

        /** With fewer domains than {@code minDomains}, the minimum is taken as zero. */
        private void findFewest() {
            fewest = domains.cardinality() < constraint.minDomains()
                    ? 0
                    : domains.stream().map(domain -> pods[domain]).min().orElse(0);
            emptiest = (int)
                    domains.stream().filter(domain -> pods[domain] == fewest).count();
        }
    }
}
