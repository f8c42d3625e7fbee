package dev.federation.server.core.scheduling.model;

import dev.federation.api.facts.AffinityTerm;
import dev.federation.api.facts.NodeSelector;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.SpreadConstraint;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Requirement;
import java.util.List;

/** Counts the parts of a pod's rules, as a rough measure of the work that it takes to try them. */
public final class RuleCount {
    /** The rules of an ordinary pod add up to no more than this. */
    public static final int ORDINARY = 64;

    /** What one term or PVC counts for. It is more than 1, because each is tried on every node. */
    public static final int PER_RULE = 4;

    private RuleCount() {}

    public static long of(PodTemplate pod) {
        return (long) pod.labels().size()
                + pod.tolerations().size()
                + pod.hostPorts().size()
                + pod.resources().containers().size()
                + of(pod.nodeSelector())
                + peerRules(pod);
    }

    public static long of(NodeSelector selector) {
        long size = of(selector.labels().requirements());
        for (NodeSelector.Term term : selector.terms()) {
            size += PER_RULE + of(term.labels().requirements()) + of(term.names());
        }
        return size;
    }

    private static long peerRules(PodTemplate pod) {
        long size = 0;
        for (List<AffinityTerm> terms :
                List.of(pod.peers().affinity(), pod.peers().antiAffinity())) {
            for (AffinityTerm term : terms) {
                size += of(term.pods())
                        + term.namespaces().size()
                        + of(term.namespaceSelector().requirements());
            }
        }
        for (SpreadConstraint constraint : pod.peers().spread()) {
            size += of(constraint.pods());
        }
        return size;
    }

    private static long of(LabelSelector pods) {
        return PER_RULE + of(pods.requirements());
    }

    private static long of(List<Requirement> requirements) {
        long size = 0;
        for (Requirement requirement : requirements) {
            size += 1 + requirement.values().size();
        }
        return size;
    }
}
