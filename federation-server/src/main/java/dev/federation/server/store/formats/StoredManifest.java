package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.map;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.manifest.overrides.Patch;
import dev.federation.api.manifest.validate.BundleObject;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A revision's documents and its overrides' patches: the column {@code workload_manifest.documents}, decrypted. */
public record StoredManifest(List<StoredDocument> objects, List<StoredPatch> patches) {

    public static byte[] write(List<BundleObject> objects, List<Patch> patches) {
        return StoredJson.MAPPER.writeValueAsBytes(
                new StoredManifest(map(objects, StoredDocument::of), map(patches, StoredPatch::of)));
    }

    public static <T> T read(byte[] json, BiFunction<List<BundleObject>, List<Patch>, T> manifest) {
        StoredManifest stored = StoredJson.MAPPER.readValue(json, StoredManifest.class);
        return manifest.apply(
                map(stored.objects, StoredDocument::toDomain), map(stored.patches, StoredPatch::toDomain));
    }

    record StoredDocument(StoredDocumentRef ref, ObjectNode document) {

        static StoredDocument of(BundleObject object) {
            return new StoredDocument(StoredDocumentRef.of(object.ref()), object.document());
        }

        BundleObject toDomain() {
            return new BundleObject(ref.toDomain(), document);
        }
    }

    record StoredPatch(StoredSelector clusterSelector, StoredDocumentRef target, ArrayNode operations) {

        static StoredPatch of(Patch patch) {
            return new StoredPatch(
                    StoredSelector.of(patch.clusterSelector()),
                    StoredDocumentRef.of(patch.target()),
                    patch.operations());
        }

        Patch toDomain() {
            return new Patch(clusterSelector.toDomain(), target.toDomain(), operations);
        }
    }

    /**
     * Release 0.1.0 also wrote {@code namespace}, a boolean that repeats whether the kind is Namespace. Encrypted
     * documents are never rewritten, so that key is skipped here, and can never be given another meaning.
     */
    @JsonIgnoreProperties("namespace")
    record StoredDocumentRef(
            String apiVersion,
            String kind,
            String name,
            @Nullable String otherNamespace) {

        static StoredDocumentRef of(ObjectRef ref) {
            return new StoredDocumentRef(ref.apiVersion(), ref.kind(), ref.name(), ref.otherNamespace());
        }

        ObjectRef toDomain() {
            return new ObjectRef(apiVersion, kind, name, otherNamespace);
        }
    }
}
