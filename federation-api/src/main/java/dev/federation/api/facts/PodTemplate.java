package dev.federation.api.facts;

import dev.federation.api.label.LabelSelector;
import java.util.List;
import java.util.Map;

/**
 * A pod that is yet to be placed.
 *
 * @param nodeName empty unless the spec names its node
 * @param pinned the node labels that service affinity requires. It selects every node until the scheduler sets it
 */
public record PodTemplate(
        String namespace,
        Map<String, String> labels,
        PodResources resources,
        String nodeName,
        NodeSelector nodeSelector,
        LabelSelector pinned,
        List<Toleration> tolerations,
        PeerRules peers,
        List<HostPort> hostPorts,
        List<ClaimUse> claims,
        PodTraits traits) {
    public PodTemplate {
        labels = Map.copyOf(labels);
        tolerations = List.copyOf(tolerations);
        hostPorts = List.copyOf(hostPorts);
        claims = List.copyOf(claims);
    }

    /**
     * The pod's effect on other pods once it is bound. Per-pod PVCs are left out, because no other pod can mount them.
     */
    public PodShape shape() {
        List<String> shared = claims.stream()
                .filter(claim -> !claim.perPod())
                .map(ClaimUse::name)
                .toList();
        return new PodShape(namespace, labels, resources.demand(), hostPorts, peers.antiAffinity(), shared);
    }

    public PodTemplate with(PodResources changed) {
        return new PodTemplate(
                namespace,
                labels,
                changed,
                nodeName,
                nodeSelector,
                pinned,
                tolerations,
                peers,
                hostPorts,
                claims,
                traits);
    }

    public PodTemplate with(NodeSelector selector, List<Toleration> tolerated) {
        return new PodTemplate(
                namespace, labels, resources, nodeName, selector, pinned, tolerated, peers, hostPorts, claims, traits);
    }

    public PodTemplate pinnedTo(LabelSelector nodes) {
        return new PodTemplate(
                namespace,
                labels,
                resources,
                nodeName,
                nodeSelector,
                nodes,
                tolerations,
                peers,
                hostPorts,
                claims,
                traits);
    }

    public PodTemplate mounting(List<ClaimUse> mounted) {
        return new PodTemplate(
                namespace,
                labels,
                resources,
                nodeName,
                nodeSelector,
                pinned,
                tolerations,
                peers,
                hostPorts,
                mounted,
                traits);
    }
}
