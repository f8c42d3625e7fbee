package dev.federation.server.core.scheduling.volume;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.facts.ClaimFact;
import dev.federation.api.facts.ClaimSpec;
import dev.federation.api.facts.NodeSelector;
import dev.federation.api.facts.StorageClassFact;
import dev.federation.api.facts.VolumeFact;
import dev.federation.server.core.scheduling.model.AssumedClaims;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.ClusterObjects;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Looks up a PVC, and says what it requires of a node. */
final class ClaimLookup {
    private final ClusterObjects objects;
    private final AssumedClaims assumed;

    ClaimLookup(ClusterModel cluster) {
        objects = cluster.objects();
        assumed = cluster.assumedClaims();
    }

    /**
     * A PVC that exists in the cluster is used even if the bundle brings one of that name, since kept PVCs are reused.
     *
     * @param again whether an earlier volume of the pod names the same PVC. kube-scheduler looks for a volume for each
     *     mention
     */
    VolumeRequirement requirementOf(String namespace, String name, @Nullable ClaimSpec brought, boolean again) {
        String id = namespace + "/" + name;
        ClaimFact claim = objects.claim(id).orElse(null);
        if (claim == null) {
            return brought == null
                    ? new VolumeRequirement.Impossible("Claim " + name + " does not exist")
                    : unbound(id, name, brought, "", true, again);
        }
        return switch (claim.state()) {
            case DELETING -> new VolumeRequirement.Impossible("Claim " + name + " is being deleted");
            case LOST -> new VolumeRequirement.Impossible("Claim " + name + " has lost its volume");
            case BOUND -> named(name, claim.spec().volumeName());
            case UNBOUND -> unbound(id, name, claim.spec(), claim.selectedNode(), brought != null, again);
        };
    }

    private VolumeRequirement named(String claim, String volume) {
        return objects.volume(volume)
                .<VolumeRequirement>map(found -> new VolumeRequirement.Volume(found, null))
                .orElse(new VolumeRequirement.Impossible(
                        "Volume " + volume + " of claim " + claim + " does not exist"));
    }

    /**
     * An unbound PVC of the bundle is about to be bound. Any other is stuck, unless it waits for its first consumer.
     */
    private VolumeRequirement unbound(
            String id, String name, ClaimSpec spec, String selectedNode, boolean ours, boolean again) {
        String className = requireNonNullElse(
                spec.storageClass(),
                objects.defaultStorageClass().map(StorageClassFact::name).orElse(""));
        Optional<StorageClassFact> storage = objects.storageClass(className);
        boolean delayed = spec.volumeName().isEmpty()
                && storage.filter(StorageClassFact::waitsForConsumer).isPresent();
        if (!delayed && !ours) {
            return new VolumeRequirement.Impossible("Claim " + name + " is not bound, and does not wait for a pod");
        }
        if (!spec.volumeName().isEmpty()) {
            return named(name, spec.volumeName());
        }
        Optional<AssumedClaims.Binding> earlier = assumed.of(id);
        Optional<VolumeFact> promised = earlier.flatMap(binding -> objects.volume(binding.volume()));
        if (promised.isPresent()) {
            return new VolumeRequirement.Volume(promised.get(), id);
        }
        Optional<NodeSelector> places =
                storage.filter(StorageClassFact::provisions).map(StorageClassFact::allowedTopologies);
        List<VolumeFact> volumes = selectedNode.isEmpty() && earlier.isEmpty()
                ? matching(id, className, spec, again && delayed)
                : List.of();
        if (!delayed) {
            return volumes.stream()
                    .findFirst()
                    .<VolumeRequirement>map(volume -> new VolumeRequirement.Volume(volume, id))
                    .or(() -> places.map(VolumeRequirement.Provisioned::new))
                    .orElse(new VolumeRequirement.Impossible("No volume matches claim " + name + ", and "
                            + (className.isEmpty() ? "no StorageClass" : "no StorageClass " + className)
                            + " can provision one"));
        }
        // A volume that is being made for one node serves other nodes only if it can be shared.
        boolean shareable = spec.accessModes().stream().anyMatch(mode -> mode.endsWith("Many"));
        String only = selectedNode.isEmpty() && !shareable
                ? earlier.map(AssumedClaims.Binding::node).orElse("")
                : selectedNode;
        return new VolumeRequirement.Delayed(
                id,
                spec.bytes(),
                volumes,
                node -> (only.isEmpty() || only.equals(node.name()))
                        && places.filter(allowed -> allowed.matches(node)).isPresent());
    }

    /** The volumes that the PVC could bind to. A volume reserved for it is the only choice for its first mention. */
    private List<VolumeFact> matching(String claim, String className, ClaimSpec spec, boolean again) {
        Predicate<VolumeFact> suitable =
                volume -> className.equals(requireNonNullElse(volume.offer().storageClass(), ""))
                        && volume.offer().bytes() >= spec.bytes()
                        && volume.offer().volumeMode().equals(spec.volumeMode());
        List<VolumeFact> kept =
                objects.volumesOf(claim).stream().filter(suitable).limit(1).toList();
        return kept.isEmpty() || again
                ? objects.volumesOf("").stream()
                        .filter(suitable)
                        .filter(volume -> volume.available() && !assumed.isPromised(volume.name()))
                        .filter(volume -> volume.offer().accessModes().containsAll(spec.accessModes())
                                && spec.selector().matches(volume.labels()))
                        .toList()
                : kept;
    }
}
