package dev.federation.server.core.scheduling.volume;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.ClaimUse;
import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.VolumeFact;
import dev.federation.server.core.scheduling.model.AssumedClaims;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The volumes that one pod's PVCs have or would get in one cluster. Valid until the cluster changes. */
public final class VolumePlan {
    private final List<VolumeRequirement> needs = new ArrayList<>();
    /** Smallest first, so that a small claim does not take the only volume that a large one could use. */
    private final List<VolumeRequirement.Delayed> delayed;

    public VolumePlan(IncomingPod pod, ClusterModel cluster) {
        ClaimLookup lookup = new ClaimLookup(cluster);
        Set<String> seen = new HashSet<>();
        for (ClaimUse use : pod.template().claims()) {
            String name = use.nameFor(pod.replica());
            needs.add(lookup.requirementOf(pod.template().namespace(), name, use.spec(), !seen.add(name)));
        }
        delayed = all(VolumeRequirement.Delayed.class)
                .sorted(Comparator.comparingLong(VolumeRequirement.Delayed::bytes))
                .toList();
    }

    /** Why no node can serve the claims, if none can. */
    public Optional<String> obstacle() {
        return all(VolumeRequirement.Impossible.class)
                .map(VolumeRequirement.Impossible::why)
                .findFirst();
    }

    /** The volumes that the pod will have wherever it goes. */
    public List<VolumeFact> fixedVolumes() {
        return all(VolumeRequirement.Volume.class)
                .map(VolumeRequirement.Volume::volume)
                .toList();
    }

    /** Whether the node can reach those volumes, and any that will be provisioned before the pod is scheduled. */
    public boolean reachesFixedVolumes(NodeFact node) {
        return all(VolumeRequirement.Volume.class)
                        .allMatch(need -> need.volume().nodeAffinity().matches(node))
                && all(VolumeRequirement.Provisioned.class)
                        .allMatch(need -> need.places().matches(node));
    }

    /** What the unbound claims would get if the pod went to this node; empty if one would get nothing. */
    public Optional<List<AssumedClaims.Binding>> bindingsOn(NodeFact node) {
        List<AssumedClaims.Binding> bindings = new ArrayList<>();
        all(VolumeRequirement.Volume.class)
                .filter(need -> need.assumedFor() != null)
                .forEach(need -> bindings.add(new AssumedClaims.Binding(
                        requireNonNull(need.assumedFor()), need.volume().name(), node.name())));
        for (VolumeRequirement.Delayed need : delayed) {
            Optional<String> volume = need.volumes().stream()
                    .filter(candidate -> candidate.nodeAffinity().matches(node))
                    .map(VolumeFact::name)
                    .filter(name -> bindings.stream()
                            .noneMatch(binding -> binding.volume().equals(name)))
                    .findFirst();
            if (volume.isEmpty() && !need.provisionable().test(node)) {
                return Optional.empty();
            }
            bindings.add(new AssumedClaims.Binding(need.claim(), volume.orElse(""), node.name()));
        }
        Set<String> claims = new HashSet<>();
        bindings.removeIf(binding -> !claims.add(binding.claim()));
        return Optional.of(bindings);
    }

    private <T extends VolumeRequirement> Stream<T> all(Class<T> type) {
        return needs.stream().filter(type::isInstance).map(type::cast);
    }
}
