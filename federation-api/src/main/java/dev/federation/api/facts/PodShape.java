package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;

/**
 * The parts of a bound pod that affect the scheduling of other pods. The replicas of one controller share a shape.
 *
 * @param requests the pod's whole demand on its node, including {@code pods: 1}
 * @param claims the names of the PVCs that the pod mounts
 */
public record PodShape(
        String namespace,
        Map<String, String> labels,
        Resources requests,
        List<HostPort> hostPorts,
        List<AffinityTerm> antiAffinity,
        List<String> claims) {
    public PodShape {
        requireNonNull(namespace);
        requireNonNull(requests);
        labels = Map.copyOf(labels);
        hostPorts = List.copyOf(hostPorts);
        antiAffinity = List.copyOf(antiAffinity);
        claims = List.copyOf(claims);
    }
}
