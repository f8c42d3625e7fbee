package dev.federation.server.scheduling.nodefilter;

import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodShape;
import dev.federation.api.facts.SpreadConstraint;
import dev.federation.server.scheduling.model.ClusterModel;
import dev.federation.server.scheduling.model.IncomingPod;
import dev.federation.server.scheduling.model.NodeRule;
import dev.federation.server.scheduling.model.NodeTable;
import dev.federation.server.scheduling.model.Occupants;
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
        BitSet labelled = nodes.acceptedBy(new Labelled(
                constraints.stream().map(SpreadConstraint::topologyKey).toList()));
        NodeCheck check = NodeCheck.PASS;
        for (SpreadConstraint constraint : constraints) {
            BitSet counted = new BitSet();
            counted.or(labelled);
            if (constraint.honorsAffinity()) {
                counted.and(nodes.acceptedBy(
                        new NodeAffinity.Selected(pod.template().nodeSelector())));
                counted.and(nodes.acceptedBy(ServiceAffinity.rule(pod)));
            }
            if (constraint.honorsTaints()) {
                counted.and(nodes.acceptedBy(
                        new TaintToleration.Tolerated(pod.template().tolerations())));
            }
            check = check.andThen(check(constraint, pod.shape(), nodes, counted));
        }
        return check;
    }

    /** Only the counted nodes make up the domains, and only the pods on them count. */
    private static NodeCheck check(SpreadConstraint constraint, PodShape pod, NodeTable nodes, BitSet counted) {
        Topology topology = nodes.topology(constraint.topologyKey());
        int[] pods = new int[topology.values().size()];
        // As in kube-scheduler, an empty selector counts no pod.
        if (!constraint.pods().requirements().isEmpty()) {
            for (Occupants.Group group : nodes.occupants().in(pod.namespace())) {
                if (constraint.pods().matches(group.shape().labels())) {
                    group.forEachLiveSlot(slot -> {
                        if (counted.get(slot)) {
                            pods[topology.domainOf(slot)]++;
                        }
                    });
                }
            }
        }
        BitSet domains = new BitSet();
        counted.stream().forEach(slot -> domains.set(topology.domainOf(slot)));
        long fewest = domains.cardinality() < constraint.minDomains()
                ? 0
                : domains.stream().map(domain -> pods[domain]).min().orElse(0);
        long most = fewest + constraint.maxSkew() - (constraint.pods().matches(pod.labels()) ? 1 : 0);
        String key = constraint.topologyKey();
        return NodeCheck.of(
                        slot -> topology.domainOf(slot) != Topology.NONE,
                        "Node lacks the label " + key + ", which the pod spreads over")
                .andThen(NodeCheck.of(
                        slot -> pods[topology.domainOf(slot)] <= most,
                        "Node does not match the pod's topology spread over " + key));
    }

    /** A node takes part only if it has the label of every constraint. */
    private record Labelled(List<String> keys) implements NodeRule {
        @Override
        public boolean accepts(NodeFact node) {
            return node.labels().keySet().containsAll(keys);
        }
    }
}
