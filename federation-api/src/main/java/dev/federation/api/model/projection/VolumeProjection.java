package dev.federation.api.model.projection;

import dev.federation.api.facts.ClaimFact;
import dev.federation.api.facts.ClaimSpec;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.NodeSelector;
import dev.federation.api.facts.StorageClassFact;
import dev.federation.api.facts.VolumeFact;
import dev.federation.api.json.Field;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Requirement;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Turns PVCs, PersistentVolumes and StorageClasses into their facts. An unreadable object is treated as absent. */
final class VolumeProjection {
    private VolumeProjection() {}

    static Optional<Fact> claim(JsonNode claim) {
        JsonNode annotations = claim.path("metadata").path("annotations");
        return LenientFields.tryRead(claim, PvcFields::spec)
                .map(spec -> new ClaimFact(
                        LenientFields.id(claim),
                        spec,
                        state(claim, spec),
                        LenientFields.text(annotations.path("volume.kubernetes.io/selected-node"))));
    }

    private static ClaimFact.State state(JsonNode claim, ClaimSpec spec) {
        if (LenientFields.isTerminating(claim)) {
            return ClaimFact.State.DELETING;
        }
        if (LenientFields.text(claim.path("status").path("phase")).equals("Lost")) {
            return ClaimFact.State.LOST;
        }
        boolean bound = !spec.volumeName().isEmpty()
                && claim.path("metadata").path("annotations").has("pv.kubernetes.io/bind-completed");
        return bound ? ClaimFact.State.BOUND : ClaimFact.State.UNBOUND;
    }

    static Optional<Fact> volume(JsonNode volume) {
        JsonNode claimRef = volume.path("spec").path("claimRef");
        String claim = claimRef.isEmpty()
                ? ""
                : LenientFields.text(claimRef.path("namespace")) + "/" + LenientFields.text(claimRef.path("name"));
        boolean available =
                LenientFields.text(volume.path("status").path("phase")).equals("Available")
                        && !LenientFields.isTerminating(volume);
        return LenientFields.tryRead(
                volume,
                field -> new VolumeFact(
                        LenientFields.id(volume),
                        LenientFields.labels(volume),
                        PvcFields.spec(field, field.get("spec").get("capacity").get("storage")),
                        nodeAffinity(field),
                        claim,
                        available));
    }

    /** For a volume, kube-scheduler looks only at a node's labels, so every condition on the node's name is met. */
    private static NodeSelector nodeAffinity(Field volume) {
        List<Requirement> anyName = List.of(new Requirement("metadata.name", Requirement.Operator.EXISTS, List.of()));
        return new NodeSelector(
                LabelSelector.EVERYTHING,
                NodeSelectors.terms(volume.get("spec").get("nodeAffinity").get("required")).stream()
                        .map(term -> term.names().isEmpty() ? term : new NodeSelector.Term(term.labels(), anyName))
                        .toList());
    }

    static StorageClassFact storageClass(JsonNode storage) {
        JsonNode annotations = storage.path("metadata").path("annotations");
        boolean isDefault = Stream.of(
                        "storageclass.kubernetes.io/is-default-class",
                        "storageclass.beta.kubernetes.io/is-default-class")
                .anyMatch(name -> LenientFields.text(annotations.path(name)).equals("true"));
        List<NodeSelector.Term> topologies = storage.path("allowedTopologies")
                .valueStream()
                .map(VolumeProjection::topology)
                .toList();
        return new StorageClassFact(
                LenientFields.id(storage),
                LenientFields.text(storage.path("volumeBindingMode")).equals("WaitForFirstConsumer"),
                !LenientFields.text(storage.path("provisioner")).equals("kubernetes.io/no-provisioner"),
                new NodeSelector(LabelSelector.EVERYTHING, topologies),
                isDefault,
                LenientFields.createdAt(storage));
    }

    private static NodeSelector.Term topology(JsonNode term) {
        return new NodeSelector.Term(
                new LabelSelector(term.path("matchLabelExpressions")
                        .valueStream()
                        .map(label -> new Requirement(
                                LenientFields.text(label.path("key")),
                                Requirement.Operator.IN,
                                LenientFields.list(label.path("values"))))
                        .toList()),
                List.of());
    }
}
