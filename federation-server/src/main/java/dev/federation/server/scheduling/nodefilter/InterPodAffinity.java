package dev.federation.server.scheduling.nodefilter;

import dev.federation.api.facts.AffinityTerm;
import dev.federation.api.facts.PodShape;
import dev.federation.api.label.LabelSelector;
import dev.federation.server.scheduling.model.ClusterModel;
import dev.federation.server.scheduling.model.IncomingPod;
import dev.federation.server.scheduling.model.Occupants;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A pod's required affinity and anti-affinity, and the anti-affinity that the pods already there have to it. */
final class InterPodAffinity implements NodeFilter {
    @Override
    public NodeCheck prepare(IncomingPod pod, ClusterModel cluster) {
        return affinity(pod, cluster).andThen(antiAffinity(pod, cluster)).andThen(othersAntiAffinity(pod, cluster));
    }

    /** Only a pod that matches all the terms attracts. The first of a group that attracts itself may go anywhere. */
    private static NodeCheck affinity(IncomingPod pod, ClusterModel cluster) {
        List<AffinityTerm> terms = pod.template().peers().affinity();
        if (terms.isEmpty()) {
            return NodeCheck.PASS;
        }
        Domains attracting = new Domains(cluster.nodes());
        forEachMatching(terms, cluster, group -> terms.forEach(term -> attracting.add(term.topologyKey(), group)));
        boolean first = attracting.isEmpty()
                && terms.stream()
                        .allMatch(term -> term.pods().matches(pod.shape().labels())
                                && ownCovers(term, pod.shape().namespace(), cluster));
        return NodeCheck.of(
                slot -> terms.stream()
                        .allMatch(term -> first
                                ? cluster.nodes().node(slot).labels().containsKey(term.topologyKey())
                                : attracting.contains(term.topologyKey(), slot)),
                "Node does not match the pod's affinity rules");
    }

    private static NodeCheck antiAffinity(IncomingPod pod, ClusterModel cluster) {
        Domains repelling = new Domains(cluster.nodes());
        for (AffinityTerm term : pod.template().peers().antiAffinity()) {
            forEachMatching(List.of(term), cluster, group -> repelling.add(term.topologyKey(), group));
        }
        return outside(repelling, "Node does not match the pod's anti-affinity rules");
    }

    private static NodeCheck othersAntiAffinity(IncomingPod pod, ClusterModel cluster) {
        Domains repelling = new Domains(cluster.nodes());
        cluster.nodes().occupants().forEachThatMayRepel(pod.shape().labels(), group -> {
            for (AffinityTerm term : group.shape().antiAffinity()) {
                if (matches(term, pod.shape(), cluster)) {
                    repelling.add(term.topologyKey(), group);
                }
            }
        });
        return outside(repelling, "Node does not match the anti-affinity rules of existing pods");
    }

    private static NodeCheck outside(Domains domains, String reason) {
        return domains.isEmpty() ? NodeCheck.PASS : NodeCheck.of(slot -> !domains.contains(slot), reason);
    }

    /** Visits the pods that match all the terms. */
    private static void forEachMatching(
            List<AffinityTerm> terms, ClusterModel cluster, Consumer<Occupants.Group> action) {
        Occupants occupants = cluster.nodes().occupants();
        AffinityTerm first = terms.get(0);
        LabelSelector all = first.pods();
        for (AffinityTerm term : terms.subList(1, terms.size())) {
            all = all.and(term.pods());
        }
        boolean namesAll = first.namespaceSelector().equals(LabelSelector.NOTHING);
        for (String namespace : namesAll ? first.namespaces() : occupants.namespaces()) {
            if (terms.stream().allMatch(term -> ownCovers(term, namespace, cluster))) {
                occupants.forEachMatching(namespace, all, action);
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
        return term.covers(namespace, cluster.catalog().labelsOfNamespace(namespace));
    }
}
