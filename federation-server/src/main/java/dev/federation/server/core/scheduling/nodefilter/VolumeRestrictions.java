package dev.federation.server.core.scheduling.nodefilter;

import dev.federation.api.facts.ClaimFact;
import dev.federation.api.facts.ClaimSpec;
import dev.federation.api.facts.ClaimUse;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;

/** A {@code ReadWriteOncePod} claim serves one pod in the whole cluster. */
final class VolumeRestrictions implements NodeFilter {
    @Override
    public NodeCheck prepare(IncomingPod pod, ClusterModel cluster) {
        String namespace = pod.template().namespace();
        boolean exclusive = false;
        for (ClaimUse use : pod.template().claims()) {
            String name = use.nameFor(pod.replica());
            ClaimSpec spec = cluster.objects()
                    .claim(namespace + "/" + name)
                    .map(ClaimFact::spec)
                    .orElse(use.spec());
            boolean once = spec != null && spec.accessModes().contains("ReadWriteOncePod");
            exclusive |= once || use.perPod();
            if (once
                    && cluster.nodes().podIndex().in(namespace).stream()
                            .anyMatch(group -> group.shape().claims().contains(name))) {
                return NodeCheck.of(slot -> false, "Claim " + name + " is ReadWriteOncePod, and another pod uses it");
            }
        }
        // This replica may take the PVC, so return a check that is prepared again for the next replica.
        return exclusive ? NodeCheck.of(slot -> true, "") : NodeCheck.PASS;
    }
}
