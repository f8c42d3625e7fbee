package dev.federation.api.manifest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Reads other projects' manifests, from {@code data/manifests} in the folder that {@code federation.shared} names. */
class RealManifestsTest {
    private static final Path FOLDER =
            Path.of(System.getProperty("federation.shared", "../../shared"), "data", "manifests");
    private static final Pattern NAMESPACE = Pattern.compile("(?m)^ +namespace: \"?([\\w-]+)");
    private static final Pattern OBJECT_START = Pattern.compile("(?m)^(kind:|\\{$)");

    /** The files that must be rejected, each with a word that the error must hold. */
    private static final Map<String, String> REFUSED = Map.of(
            "kubernetes-examples/databases_cassandra_cassandra-statefulset.yaml", "StorageClass is cluster-wide",
            "kubernetes-examples/archived_cockroachdb_cockroachdb-statefulset.yaml",
                    "has removed policy/v1beta1 PodDisruptionBudget",
            "kubernetes-website-outdated/application_job_cronjob.yaml", "has removed batch/",
            "kubernetes-website-outdated/pods_pod-with-node-affinity.yaml", "must be an object, not a list");

    @Test
    void eachIsReadWholeOrRefusedForItsKnownFault() throws IOException {
        assumeTrue(Files.isDirectory(FOLDER), "no folder of real manifests");
        try (Stream<Path> paths = Files.walk(FOLDER)) {
            assertThat(paths.filter(path -> path.toString().endsWith(".yaml")))
                    .hasSize(54)
                    .allSatisfy(RealManifestsTest::check);
        }
    }

    private static void check(Path file) {
        String text = assertDoesNotThrow(() -> Files.readString(file));
        Matcher named = NAMESPACE.matcher(text);
        String namespace = named.find() ? named.group(1) : "default";
        Supplier<Bundle> reading =
                () -> BundleReader.read(text.getBytes(StandardCharsets.UTF_8), namespace, PlacementOverrides.NONE);
        String fault = REFUSED.get(FOLDER.relativize(file).toString());
        if (fault == null) {
            assertThat(reading.get().objects())
                    .hasSize((int) OBJECT_START.matcher(text).results().count());
        } else {
            assertThatThrownBy(reading::get).hasMessageContaining(fault);
        }
    }
}
