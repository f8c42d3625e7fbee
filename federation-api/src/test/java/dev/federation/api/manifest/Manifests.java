package dev.federation.api.manifest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.federation.api.manifest.parse.ManifestException;
import dev.federation.api.manifest.parse.ManifestException.Kind;
import java.nio.charset.StandardCharsets;
import org.assertj.core.api.AbstractStringAssert;

/** Short manifests, read in the namespace {@code ci}. */
public final class Manifests {
    public static final String POD = """
            apiVersion: v1
            kind: Pod
            metadata: {name: web, labels: {app: web, team: a}}
            spec: {containers: [{name: main, image: app}]}
            """;

    public static final String DEPLOYMENT = """
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec:
              replicas: 2
              selector: {matchLabels: {app: web}}
              template:
                metadata: {labels: {app: web}}
                spec: {containers: [{name: main, image: web}]}
            """;
    public static final String AUTOSCALER = object(
            "autoscaling/v2", "HorizontalPodAutoscaler", "spec: {scaleTargetRef: {kind: Deployment, name: web}}");

    private Manifests() {}

    public static String placed(String spec, String... objects) {
        return String.join("---\n", objects) + "---\napiVersion: federation.dev/v1\nkind: Placement\nspec: {" + spec
                + "}";
    }

    /**
     * The labels and the target are written as the contents of YAML flow maps, and the patch as those of a flow list.
     */
    public static String override(String labels, String target, String patch) {
        return "{clusterSelector: {matchLabels: {%s}}, target: {%s}, patch: [%s]}".formatted(labels, target, patch);
    }

    public static String overrides(String... overrides) {
        return "overrides: [" + String.join(",\n", overrides) + "]";
    }

    public static String object(String apiVersion, String kind, String rest) {
        return "apiVersion: %s\nkind: %s\nmetadata: {name: a}\n%s\n".formatted(apiVersion, kind, rest);
    }

    public static Bundle read(String text) {
        return read(text.getBytes(StandardCharsets.UTF_8));
    }

    public static Bundle read(byte[] body) {
        return BundleReader.read(body, "ci", PlacementOverrides.NONE);
    }

    public static AbstractStringAssert<?> assertRefused(Kind kind, String text) {
        ManifestException refusal = catchThrowableOfType(ManifestException.class, () -> read(text));
        assertThat(refusal).as("the refusal").isNotNull().hasNoCause();
        assertThat(refusal.kind()).as(refusal.getMessage()).isEqualTo(kind);
        return assertThat(refusal.getMessage());
    }
}
