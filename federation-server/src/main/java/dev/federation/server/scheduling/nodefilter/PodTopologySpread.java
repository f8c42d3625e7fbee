package dev.federation.server.scheduling.nodefilter;

import dev.federation.api.facts.PodShape;
import dev.federation.api.facts.SpreadConstraint;
import dev.federation.server.scheduling.model.ClusterModel;
import dev.federation.server.scheduling.model.IncomingPod;
import dev.federation.server.scheduling.model.NodeTable;
import dev.federation.server.scheduling.model.Topology;
import java.util.BitSet;
import java.util.List;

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
        NodeCheck check = NodeCheck.PASS;
        for (SpreadConstraint constraint : constraints) {
            BitSet counted = (BitSet) labelled.clone();
            if (constraint.honorsAffinity()) {
                counted.and(nodes.acceptedBy(
                        new NodeAffinity.Selected(pod.template().nodeSelector())));
                counted.and(nodes.acceptedBy(ServiceAffinity.rule(pod)));
            }
            if (constraint.honorsTaints()) {
                counted.and(nodes.acceptedBy(
                        new TaintToleration.Tolerated(pod.template().tolerations())));
            }
            check = check.andThen(new Skew(constraint, pod.shape(), nodes, counted));
        }
        return check;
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

        Skew(SpreadConstraint constraint, PodShape pod, NodeTable nodes, BitSet counted) {
            this.constraint = constraint;
            this.counted = counted;
            topology = nodes.topology(constraint.topologyKey());
            pods = new int[topology.end()];
            selectsItself = constraint.pods().matches(pod.labels());
            counted.stream().forEach(slot -> domains.set(topology.domainOf(slot)));
            nodes.occupants()
                    .forEachMatching(pod.namespace(), constraint.pods(), group -> group.forEachLiveSlot(this::count));
            findFewest();
        }

        @Override
        public boolean passes(int slot) {
            int domain = topology.domainOf(slot);
            return domain != Topology.NONE && pods[domain] + (selectsItself ? 1 : 0) - fewest <= constraint.maxSkew();
        }

        @Override
        public void sift(BitSet slots, Tally failures) {
            String key = constraint.topologyKey();
            NodeCheck.of(topology.labelled()::get, "Node lacks the label " + key + ", which the pod spreads over")
                    .andThen(NodeCheck.of(this::passes, "Node does not match the pod's topology spread over " + key))
                    .sift(slots, failures);
        }

        @Override
        public boolean followsSeating(int slot) {
            if (selectsItself && count(slot) && pods[topology.domainOf(slot)] == fewest + 1 && --emptiest == 0) {
                findFewest();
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

        /** With fewer domains than the constraint asks for, the emptiest is one that does not exist. */
        private void findFewest() {
            fewest = domains.cardinality() < constraint.minDomains()
                    ? 0
                    : domains.stream().map(domain -> pods[domain]).min().orElse(0);
            emptiest = (int)
                    domains.stream().filter(domain -> pods[domain] == fewest).count();
        }
    }
}
