package dev.federation.server.core.scheduling.quota;

import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.NodeSelector;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.Toleration;
import dev.federation.api.label.LabelSelector;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.cluster.NodePool;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.NodeRule;
import java.util.List;

/** The nodes on which a DaemonSet makes a pod, whether or not they have room for it. */
record DaemonNodes(String nodeName, NodeSelector selector, List<Toleration> tolerations) implements NodeRule {
    /** Kubernetes taints a node with these for passing states, and lets a DaemonSet's pods tolerate them. */
    private static final String NODE_CONDITIONS = "node.kubernetes.io/";

    /** Counts the matching nodes that the cluster has, and those that its autoscaler can add. */
    static int count(PodTemplate pod, Cluster cluster) {
        DaemonNodes rule = new DaemonNodes(pod.nodeName(), pod.nodeSelector(), pod.tolerations());
        ClusterModel model = cluster.ledger().model();
        long count = model.nodes().acceptedBy(rule).cardinality();
        for (NodePool pool : cluster.registration().scalableNodes()) {
            if (pool.missingFrom(model, 1).stream().anyMatch(rule::accepts)) {
                count += pool.count()
                        - model.nodes()
                                .matching(LabelSelector.of(pool.labels()))
                                .cardinality();
            }
        }
        return (int) Math.min(count, Integer.MAX_VALUE);
    }

    @Override
    public boolean accepts(NodeFact node) {
        return (nodeName.isEmpty() || nodeName.equals(node.name()))
                && selector.matches(node)
                && node.taints().stream()
                        .noneMatch(taint -> !taint.key().startsWith(NODE_CONDITIONS) && taint.repels(tolerations));
    }
}
