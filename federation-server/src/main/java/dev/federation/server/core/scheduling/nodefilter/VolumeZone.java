package dev.federation.server.core.scheduling.nodefilter;

import dev.federation.api.label.Requirement;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import dev.federation.server.core.scheduling.volume.VolumePlan;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A volume that is labelled with zones or regions can be used only there. A node with no such label is in all of them.
 */
final class VolumeZone implements NodeFilter {
    /** Each volume label, and the label that a node may carry in its place. */
    private static final Map<String, String> LABELS = Map.of(
            "topology.kubernetes.io/zone", "topology.kubernetes.io/zone",
            "topology.kubernetes.io/region", "topology.kubernetes.io/region",
            "failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone",
            "failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region");

    private static final Pattern SEPARATOR = Pattern.compile("__");

    @Override
    public NodeCheck prepare(IncomingPod pod, ClusterModel cluster) {
        if (pod.template().claims().isEmpty()) {
            return NodeCheck.PASS;
        }
        List<Requirement> zones = new VolumePlan(pod, cluster)
                .fixedVolumes().stream()
                        .flatMap(volume -> volume.labels().entrySet().stream())
                        .filter(label -> LABELS.containsKey(label.getKey())
                                && !label.getValue().isEmpty())
                        .map(label -> new Requirement(
                                label.getKey(),
                                Requirement.Operator.IN,
                                SEPARATOR.splitAsStream(label.getValue()).toList()))
                        .toList();
        return NodeCheck.of(
                slot -> isIn(zones, cluster.nodes().node(slot).labels()), "Node is outside a volume's zone");
    }

    private static boolean isIn(List<Requirement> zones, Map<String, String> node) {
        return LABELS.keySet().stream().noneMatch(node::containsKey)
                || zones.stream()
                        .allMatch(zone -> zone.accepts(
                                node.containsKey(zone.key())
                                        ? node.get(zone.key())
                                        : node.get(LABELS.get(zone.key()))));
    }
}
