package dev.federation.server.feature.workload.storage;

import dev.federation.api.json.Json;
import dev.federation.api.manifest.Bundle;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.feature.workload.spec.WorkloadSpecBuilder;
import dev.federation.server.runtime.manifests.EncryptedManifests;
import dev.federation.server.runtime.manifests.Manifest;
import dev.federation.server.store.encryption.ManifestCipher;
import dev.federation.server.store.formats.StoredForm;
import java.nio.ByteBuffer;
import java.util.List;
import org.springframework.stereotype.Component;

/** Turns a bundle into what the loop takes and stores: its spec, and its encrypted documents. Runs outside the loop. */
@Component
public final class BundlePreparer {
    private final ManifestCipher cipher;
    private final EncryptedManifests manifests;

    /** {@code manifest} holds the encrypted documents. */
    public record Prepared(WorkloadSpec spec, ByteBuffer manifest, List<String> warnings) {}

    BundlePreparer(ManifestCipher cipher, EncryptedManifests manifests) {
        this.cipher = cipher;
        this.manifests = manifests;
    }

    public Prepared prepare(WorkloadKey key, Bundle bundle) {
        WorkloadSpec spec = specOf(bundle);
        StoredForm.prepare(spec);
        return new Prepared(
                spec, ByteBuffer.wrap(manifests.encrypt(key, spec, Manifest.of(bundle))), bundle.warnings());
    }

    public WorkloadSpec specOf(Bundle bundle) {
        return WorkloadSpecBuilder.of(bundle, this::digest);
    }

    public String digest(Object value) {
        return cipher.digest(Json.canonical(value));
    }
}
