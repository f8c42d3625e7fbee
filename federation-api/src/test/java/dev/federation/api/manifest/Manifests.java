package dev.federation.api.manifest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.federation.api.manifest.ManifestException.Kind;
import java.nio.charset.StandardCharsets;
import org.assertj.core.api.AbstractStringAssert;

/** Short manifests, read in the namespace {@code ci}. */
final class Manifests {
    static final String POD = """
            apiVersion: v1
            kind: Pod
            metadata: {name: web, labels: {app: web, team: a}}
            spec: {containers: [{name: main, image: app}]}
            """;

    private Manifests() {}

    static String object(String apiVersion, String kind, String rest) {
        return "apiVersion: %s\nkind: %s\nmetadata: {name: a}\n%s\n".formatted(apiVersion, kind, rest);
    }

    static Bundle read(String text) {
        return read(text.getBytes(StandardCharsets.UTF_8));
    }

    static Bundle read(byte[] body) {
        return BundleReader.read(body, "ci", PlacementOverrides.NONE);
    }

    static AbstractStringAssert<?> assertRefused(Kind kind, String text) {
        ManifestException refusal = catchThrowableOfType(ManifestException.class, () -> read(text));
        assertThat(refusal).as("the refusal").isNotNull().hasNoCause();
        assertThat(refusal.kind()).as(refusal.getMessage()).isEqualTo(kind);
        return assertThat(refusal.getMessage());
    }
}
