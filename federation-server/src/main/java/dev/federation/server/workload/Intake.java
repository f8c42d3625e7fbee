package dev.federation.server.workload;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.api.json.Json;
import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.BundleObject;
import dev.federation.server.encryption.ManifestCipher;
import dev.federation.server.lifecycle.Content;
import dev.federation.server.lifecycle.WorkloadKey;
import dev.federation.server.scheduling.fit.BundleFit;
import dev.federation.server.scheduling.fleet.NamedObject;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import org.springframework.stereotype.Component;

/** Turns a bundle into what the loop takes: its content, and its documents encrypted. This runs outside the loop. */
@Component
public final class Intake {

    private final ManifestCipher cipher;
    private final Manifests manifests;

    /** The buffer is the documents, encrypted. */
    public record Prepared(Content content, ByteBuffer manifest, List<String> warnings) {}

    Intake(ManifestCipher cipher, Manifests manifests) {
        this.cipher = cipher;
        this.manifests = manifests;
    }

    public Prepared prepare(WorkloadKey key, Bundle bundle) {
        List<BundleObject> ordered = inCreationOrder(bundle);
        List<NamedObject> objects = names(ordered);
        String digest = digest(List.of(objects, bundle.placement(), bundle.labels()));
        Content content = new Content(
                digest,
                bundle.labels(),
                bundle.placement(),
                bundle.podSets(),
                bundle.services(),
                objects,
                bundle.keptAfterFinish());
        byte[] encrypted = manifests.seal(
                key, content, ordered.stream().map(BundleObject::document).toList());
        return new Prepared(content, ByteBuffer.wrap(encrypted), bundle.warnings());
    }

    public List<NamedObject> names(List<BundleObject> objects) {
        return objects.stream()
                .map(object -> new NamedObject(object.ref(), digest(object.document())))
                .toList();
    }

    /** The Namespace, the companions as they were written, then the runnables with the largest pods first. */
    private static List<BundleObject> inCreationOrder(Bundle bundle) {
        List<ObjectRef> runnables = bundle.podSets().stream()
                .sorted(BundleFit.LARGEST_FIRST)
                .map(PodSet::ref)
                .toList();
        return bundle.objects().stream()
                .sorted(Comparator.comparing(
                                (BundleObject object) -> !object.ref().isNamespace())
                        .thenComparingInt(object -> runnables.indexOf(object.ref())))
                .toList();
    }

    String digest(Object value) {
        return cipher.digest(Json.canonical(value));
    }
}
