package dev.federation.server.core.scheduling.nodefilter;

import dev.federation.api.facts.AffinityTerm;
import dev.federation.api.facts.PodShape;
import dev.federation.api.label.LabelSelector;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import dev.federation.server.core.scheduling.model.NodeTable;
import dev.federation.server.core.scheduling.model.PodIndex;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** A pod's required affinity and anti-affinity, and the anti-affinity that the pods already there have to it. */
final class InterPodAffinity implements NodeFilter {
    @Override
    public NodeCheck prepare(IncomingPod pod, ClusterModel cluster) {
        return AllChecks.of(
                List.of(affinity(pod, cluster), antiAffinity(pod, cluster), othersAntiAffinity(pod, cluster)));
    }

    /**
     * Only an existing pod that matches all the terms counts. If there is none, and the incoming pod matches its own
     * terms, it may go to any node that has the topology keys.
     */
    private static NodeCheck affinity(IncomingPod pod, ClusterModel cluster) {
        List<AffinityTerm> terms = pod.template().peers().affinity();
        if (terms.isEmpty()) {
            return NodeCheck.PASS;
        }
        NodeTable nodes = cluster.nodes();
        Map<String, TopologyDomains> attracting = new HashMap<>();
        terms.forEach(term -> attracting.computeIfAbsent(term.topologyKey(), unused -> new TopologyDomains(nodes)));
        forEachMatching(terms, cluster, group -> attracting.forEach((key, domains) -> domains.add(key, group)));
        boolean first =
                attracting.values().stream().allMatch(domains -> domains.slots().isEmpty())
                        && terms.stream().allMatch(term -> selectsItself(term, pod, cluster));
        BitSet allowed = nodes.slots();
        attracting.forEach(
                (key, domains) -> allowed.and(first ? nodes.topology(key).labelled() : domains.slots()));
        BitSet excluded = nodes.slots();
        excluded.andNot(allowed);
        // Only such a first pod adds a domain. Later replicas go to domains that are allowed already.
        return new ExcludedNodes(excluded, "Node does not match the pod's affinity rules", slot -> !first);
    }

    private static NodeCheck antiAffinity(IncomingPod pod, ClusterModel cluster) {
        List<AffinityTerm> terms = pod.template().peers().antiAffinity();
        if (terms.isEmpty()) {
            return NodeCheck.PASS;
        }
        TopologyDomains repelling = new TopologyDomains(cluster.nodes());
        Set<String> keptApartBy = new HashSet<>();
        for (AffinityTerm term : terms) {
            if (cluster.nodes().topology(term.topologyKey()).end() > 0) {
                forEachMatching(List.of(term), cluster, group -> repelling.add(term.topologyKey(), group));
                if (selectsItself(term, pod, cluster)) {
                    keptApartBy.add(term.topologyKey());
                }
            }
        }
        return new ExcludedNodes(repelling.slots(), "Node does not match the pod's anti-affinity rules", slot -> {
            keptApartBy.forEach(key -> repelling.add(key, slot));
            return true;
        });
    }

    /** This check ignores the pod's own replicas: wherever they repel the next one, its own anti-affinity does too. */
    private static NodeCheck othersAntiAffinity(IncomingPod pod, ClusterModel cluster) {
        TopologyDomains repelling = new TopologyDomains(cluster.nodes());
        Set<PodIndex.Group> seen = new HashSet<>();
        cluster.nodes().podIndex().forEachThatMayRepel(pod.shape().labels(), group -> {
            if (seen.add(group)) {
                group.shape().antiAffinity().stream()
                        .filter(term -> matches(term, pod.shape(), cluster))
                        .map(AffinityTerm::topologyKey)
                        .distinct()
                        .forEach(key -> repelling.add(key, group));
            }
        });
        return repelling.slots().isEmpty()
                ? NodeCheck.PASS
                : new ExcludedNodes(
                        repelling.slots(),
                        "Node does not match the anti-affinity rules of existing pods",
                        slot -> true);
    }

    private static boolean selectsItself(AffinityTerm term, IncomingPod pod, ClusterModel cluster) {
        return term.pods().matches(pod.shape().labels())
                && ownCovers(term, pod.shape().namespace(), cluster);
    }

    /** Visits the pods that match all the terms. */
    private static void forEachMatching(
            List<AffinityTerm> terms, ClusterModel cluster, Consumer<PodIndex.Group> action) {
        PodIndex podIndex = cluster.nodes().podIndex();
        AffinityTerm first = terms.get(0);
        LabelSelector all = terms.size() == 1
                ? first.pods()
                : new LabelSelector(terms.stream()
                        .flatMap(term -> term.pods().requirements().stream())
                        .toList());
        boolean namesAll = first.namespaceSelector().equals(LabelSelector.NOTHING);
        for (String namespace : namesAll ? first.namespaces() : podIndex.namespaces()) {
            if (terms.stream().allMatch(term -> ownCovers(term, namespace, cluster))) {
                podIndex.forEachMatching(namespace, all, action);
            }
        }
    }

    private static boolean matches(AffinityTerm term, PodShape pod, ClusterModel cluster) {
        return term.pods().matches(pod.labels()) && covers(term, pod.namespace(), cluster);
    }

    /**
     * For the incoming pod's own terms, kube-scheduler 1.34 also tries the namespace selector on no labels at all. So
     * one made only of {@code NotIn} and {@code DoesNotExist} covers every namespace, although the API says otherwise.
     */
    private static boolean ownCovers(AffinityTerm term, String namespace, ClusterModel cluster) {
        return covers(term, namespace, cluster) || term.namespaceSelector().matches(Map.of());
    }

    private static boolean covers(AffinityTerm term, String namespace, ClusterModel cluster) {
        return term.covers(namespace, cluster.objects().labelsOfNamespace(namespace));
    }
}
