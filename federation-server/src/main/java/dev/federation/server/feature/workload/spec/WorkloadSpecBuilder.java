package dev.federation.server.feature.workload.spec;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.Privileges;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.overrides.BundleOverrides;
import dev.federation.api.manifest.overrides.Patch;
import dev.federation.api.manifest.validate.BundleObject;
import dev.federation.api.model.policy.RequestedPrivileges;
import dev.federation.server.core.scheduling.request.NamedObject;
import dev.federation.server.core.scheduling.request.Variants;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.runtime.manifests.Manifest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** Builds a bundle's {@link WorkloadSpec}: all that the loop needs to know, with digests in place of documents. */
public final class WorkloadSpecBuilder {
    private final Bundle bundle;
    private final Function<Object, String> digest;

    private WorkloadSpecBuilder(Bundle bundle, Function<Object, String> digest) {
        this.bundle = bundle;
        this.digest = digest;
    }

    /** The digest function must give equal results for values that mean the same, and reveal nothing of them. */
    public static WorkloadSpec of(Bundle bundle, Function<Object, String> digest) {
        return new WorkloadSpecBuilder(bundle, digest).build();
    }

    private WorkloadSpec build() {
        List<NamedObject> objects =
                Manifest.inCreationOrder(bundle).stream().map(this::named).toList();
        List<Patch> patches = bundle.overrides().patches();
        Map<ObjectRef, Privileges> privileges = new HashMap<>();
        objects.forEach(object ->
                Optional.ofNullable(object.privileges()).ifPresent(asked -> privileges.put(object.ref(), asked)));
        return new WorkloadSpec(
                digest.apply(DigestInput.ofBundle(objects, bundle.placement(), bundle.labels(), patches)),
                bundle.labels(),
                bundle.placement(),
                bundle.podSets(),
                bundle.services(),
                objects,
                bundle.keptAfterFinish(),
                bundle.autoscaled(),
                templates(),
                new Variants(
                        patches.stream().map(Patch::clusterSelector).toList(),
                        bundle.overrides().variants().stream()
                                .map(variant -> variant(variant, privileges))
                                .toList(),
                        bundle.hooks()),
                bundle.features(),
                bundle.keepsObjects());
    }

    private Map<String, String> templates() {
        Map<String, String> templates = new TreeMap<>();
        for (BundleObject object : bundle.objects()) {
            RunnableKind.of(object.ref())
                    .filter(kind -> kind == RunnableKind.DEPLOYMENT || kind == RunnableKind.REPLICA_SET)
                    .ifPresent(kind -> templates.put(
                            object.ref().id(),
                            digest.apply(DigestInput.ofPatched(
                                    object.document().at(kind.templatePointer()), patchesOf(object)))));
        }
        return templates;
    }

    private List<Patch> patchesOf(BundleObject object) {
        return bundle.overrides().patches().stream()
                .filter(patch -> patch.target().equals(object.ref()))
                .toList();
    }

    /** A Pod or Job has the same digest under every override, so a variant lists it only if its privileges differ. */
    private Variants.Variant variant(BundleOverrides.Variant variant, Map<ObjectRef, Privileges> written) {
        return new Variants.Variant(
                variant.patches(),
                variant.podSets(),
                variant.services(),
                variant.objects().stream()
                        .map(this::named)
                        .filter(object -> !runsOnce(object.ref())
                                || !Objects.equals(object.privileges(), written.get(object.ref())))
                        .toList(),
                variant.problem());
    }

    /**
     * A Pod or Job is the same run in every cluster. So its digest covers all its patches, and not only one cluster's.
     */
    private NamedObject named(BundleObject object) {
        List<Patch> patches = runsOnce(object.ref()) ? patchesOf(object) : List.of();
        Privileges privileges = RequestedPrivileges.of(object.ref(), object.document());
        return new NamedObject(
                object.ref(),
                digest.apply(patches.isEmpty() ? object.document() : DigestInput.ofPatched(object.document(), patches)),
                privileges.equals(Privileges.NONE) ? null : privileges);
    }

    private static boolean runsOnce(ObjectRef ref) {
        return RunnableKind.of(ref).filter(RunnableKind::runsOnce).isPresent();
    }
}
