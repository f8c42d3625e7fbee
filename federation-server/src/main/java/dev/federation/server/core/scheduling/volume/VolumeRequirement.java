package dev.federation.server.core.scheduling.volume;

import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.NodeSelector;
import dev.federation.api.facts.VolumeFact;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What one PVC requires of the pod's node. */
sealed interface VolumeRequirement {
    /** No node will do. */
    record Impossible(String why) implements VolumeRequirement {}

    /** The claim has this volume, or will have it whatever the node. */
    record Volume(VolumeFact volume, @Nullable String assumedFor) implements VolumeRequirement {}

    /** A volume will be provisioned before the pod is scheduled, in one of these places. */
    record Provisioned(NodeSelector places) implements VolumeRequirement {}

    /**
     * The PVC is bound once the pod has a node.
     *
     * @param volumes the volumes that it could take, smallest first
     * @param provisionable the nodes for which a volume could be provisioned instead
     */
    record Delayed(String claim, long bytes, List<VolumeFact> volumes, Predicate<NodeFact> provisionable)
            implements VolumeRequirement {}
}
