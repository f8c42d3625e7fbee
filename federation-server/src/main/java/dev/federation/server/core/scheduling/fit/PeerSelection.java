package dev.federation.server.core.scheduling.fit;

import dev.federation.api.facts.AffinityTerm;
import dev.federation.api.facts.PeerRules;
import dev.federation.api.facts.PodShape;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.label.LabelSelector;
import java.util.List;
import java.util.Map;

/** Says whether one pod can affect where another fits. It looks at no cluster, and errs towards yes. */
final class PeerSelection {
    private PeerSelection() {}

    /** Whether adding or removing a pod of this shape could rule out the pod's node, other than by taking room. */
    static boolean dependsOn(PodTemplate pod, PodShape other) {
        boolean neighbours = other.namespace().equals(pod.namespace());
        return (!pod.claims().isEmpty() && neighbours && !other.claims().isEmpty())
                || (!pod.hostPorts().isEmpty() && !other.hostPorts().isEmpty())
                || maySelect(other.antiAffinity(), pod.namespace(), pod.labels())
                || maySelect(pod.peers().antiAffinity(), other.namespace(), other.labels())
                || needs(pod, other);
    }

    /** Whether the pod's affinity or its topology spread counts pods of this shape. */
    static boolean needs(PodTemplate pod, PodShape other) {
        PeerRules peers = pod.peers();
        return peers.canBeMetByArrivals()
                && (maySelect(peers.affinity(), other.namespace(), other.labels())
                        || (other.namespace().equals(pod.namespace())
                                && peers.spread().stream()
                                        .anyMatch(rule -> rule.pods().matches(other.labels()))));
    }

    private static boolean maySelect(List<AffinityTerm> terms, String namespace, Map<String, String> labels) {
        for (AffinityTerm term : terms) {
            if ((term.namespaces().contains(namespace)
                            || !term.namespaceSelector().equals(LabelSelector.NOTHING))
                    && term.pods().matches(labels)) {
                return true;
            }
        }
        return false;
    }
}
