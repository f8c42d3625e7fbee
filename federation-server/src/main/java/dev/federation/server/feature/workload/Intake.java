package dev.federation.server.feature.workload;

import dev.federation.api.json.Json;
import dev.federation.api.manifest.Bundle;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.store.encryption.ManifestCipher;
import dev.federation.server.store.formats.StoredForm;
import java.nio.ByteBuffer;
import java.util.List;
import org.springframework.stereotype.Component;

/** Turns a bundle into what the loop takes: its content, and its documents encrypted. This runs outside the loop. */
@Component
public final class Intake {
    private final ManifestCipher cipher;
    private final Manifests manifests;

    /** The buffer is the documents, encrypted. */
    public record Prepared(WorkloadSpec content, ByteBuffer manifest, List<String> warnings) {}

    Intake(ManifestCipher cipher, Manifests manifests) {
        this.cipher = cipher;
        this.manifests = manifests;
    }

    public Prepared prepare(WorkloadKey key, Bundle bundle) {
        WorkloadSpec content = content(bundle);
        StoredForm.text(content);
        return new Prepared(
                content, ByteBuffer.wrap(manifests.seal(key, content, Manifest.of(bundle))), bundle.warnings());
    }

    public WorkloadSpec content(Bundle bundle) {
        return Contents.of(bundle, this::digest);
    }

    String digest(Object value) {
        return cipher.digest(Json.canonical(value));
    }
}
