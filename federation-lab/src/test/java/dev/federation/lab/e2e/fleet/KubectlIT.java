package dev.federation.lab.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.facts.Resources;
import dev.federation.api.json.Json;
import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.BundleReader;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.manifest.parse.ManifestException;
import dev.federation.api.manifest.validate.BundleObject;
import io.fabric8.kubernetes.api.model.Quantity;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MappingIterator;
import tools.jackson.databind.node.ObjectNode;

/** Gives the same files to the manifest reader and to Kubernetes' own programs. */
class KubectlIT extends EndToEnd {
    private static final Path FILES = Path.of("src/test/resources/files");
    private static final List<String> QUANTITIES = List.of("""
            0|1|+1|-0|-1|007|010|0x10|0b11|1_000|'1_000'|'010'|0.1|.5|5.|'5.'|+.5|1.50|0.0001|1.2.3|1,5|'1 '|' 1'|\
            100m|0.5m|1500u|1n|1k|1K|1M|1G|1T|1P|1E|1Ki|1ki|1Mi|1mi|1MI|1Gi|1gi|1Ti|1Pi|1.5Gi|.5Gi|1.Gi|+1Gi|\
            0.1Ki|1GB|1Gb|1GiB|1g|1B|1 Gi|1Gi1|1e3|'1e3'|'1E3'|'1e+3'|'1e-3'|129e6|'1.5e2'|1e|'1e1.5'|1e3m|50%|\
            two|yes|''|null|[1]|9007199254740993|0.0009765625Ei""".split("\\|", -1));
    /** Kubernetes reads these as zero. They are what is left when a variable was not set. */
    private static final List<String> WITHOUT_A_NUMBER = List.of("Mi", "m", "+", ".");

    @TempDir
    Path home;

    @Test
    void awkwardFilesMeanWhatTheyMeanToKubectlHoweverTheyAreSaved() throws IOException {
        Path folder = Files.createDirectory(home.resolve("awkward"));
        List<JsonNode> ours = new ArrayList<>();
        int files = 0;
        try (Stream<Path> samples = Files.list(FILES.resolve("awkward"))) {
            for (Path sample : samples.toList()) {
                for (byte[] saved : savedForms(Files.readString(sample))) {
                    Files.write(folder.resolve("%03d-%s".formatted(files++, sample.getFileName())), saved);
                    ours.addAll(documents(saved));
                }
            }
        }

        assertThat(ours).hasSize(60).containsExactlyElementsOf(readByKubectl(folder.toString()));
    }

    @Test
    void everySpellingOfAQuantityIsWorthWhatItIsToTheApiServer() throws IOException {
        List<String> spellings =
                Stream.concat(QUANTITIES.stream(), WITHOUT_A_NUMBER.stream()).toList();
        String pods = IntStream.range(0, spellings.size())
                .mapToObj(i -> asking(i, spellings.get(i)))
                .collect(Collectors.joining("---\n"));
        createByHand(east);

        String said = tools().run(
                        1,
                        "kubectl",
                        "create",
                        "--dry-run=server",
                        "-n",
                        namespace,
                        "-f",
                        tools().file("pods.yaml", pods),
                        "-o",
                        "jsonpath={.metadata.name}={.spec.containers[0].resources.requests.cpu}{'\\n'}");

        Map<String, String> theirs = new TreeMap<>();
        Pattern.compile("(?m)^q(\\d+)=(.+)$").matcher(said).results().forEach(found -> {
            BigDecimal amount = new Quantity(found.group(2)).getNumericalAmount();
            theirs.put(
                    spellings.get(Integer.parseInt(found.group(1))),
                    roundedUp(amount.movePointRight(3)) + "m " + roundedUp(amount));
        });
        Map<String, String> ours = new TreeMap<>();
        spellings.forEach(spelling -> worth(spelling).ifPresent(amounts -> ours.put(spelling, amounts)));
        WITHOUT_A_NUMBER.forEach(
                spelling -> assertThat(theirs.remove(spelling)).as(spelling).isEqualTo("0m 0"));
        assertThat(ours).hasSizeGreaterThan(40).isEqualTo(theirs);
    }

    @Test
    void theOutputOfHelmAndKustomizeIsReadAsKubectlReadsItAndRuns() throws IOException {
        fleet.addNodes(east, 1, "2");
        String chart = tools().run(
                        0, "helm", "template", "shop", FILES.resolve("chart").toString(), "-n", namespace);
        String overlay =
                tools().kubectl("kustomize", FILES.resolve("kustomize/overlay").toString());
        String both = chart + "---\n" + overlay;

        List<JsonNode> theirs = new ArrayList<>(readByKubectl(tools().file("both.yaml", both)));
        assertThat(theirs.removeIf(
                        object -> object.at("/metadata/name").asString().equals("probe")))
                .isTrue();
        assertThat(documents(both.getBytes(StandardCharsets.UTF_8))).hasSize(4).isEqualTo(theirs);
        assertThat(api.put(path("shop"), both).expect(201).path("warnings"))
                .singleElement()
                .asString()
                .contains("Pod probe", "Helm test hook");
        awaitBound(east, 3);
        String unrendered = Files.readString(FILES.resolve("chart/templates/app.yaml"));
        assertThat(api.put(path("raw"), unrendered).expect(400).path("detail").asString())
                .contains("document 1, line 4", "not rendered", "metadata.name");
    }

    @ParameterizedTest
    @CsvSource({
        "api/v1, core.v1, Pod Service PersistentVolumeClaim",
        "apis/apps/v1, apps.v1, Deployment ReplicaSet StatefulSet DaemonSet",
        "apis/batch/v1, batch.v1, Job CronJob"
    })
    void noFieldThatTheApiServerKnowsIsTakenForAMisspelling(String path, String group, String kinds) {
        JsonNode schemas =
                Json.MAPPER.readTree(east.client().raw("/openapi/v3/" + path)).at("/components/schemas");
        for (String kind : kinds.split(" ", -1)) {
            ObjectNode object = withEveryField(schemas, schemas.path("io.k8s.api." + group + "." + kind))
                    .asObject()
                    .put("apiVersion", path.substring(path.indexOf('/') + 1))
                    .put("kind", kind);
            object.putObject("metadata").put("name", "a");
            assertThat(object.path("spec").size()).isGreaterThan(3);
            // Fields are checked in the order written, so this one is reached only if all the others pass.
            object.put("tolerations", "x");

            assertThatThrownBy(() -> documents(Json.MAPPER.writeValueAsBytes(object)))
                    .hasMessageContaining("): tolerations: unknown field");
        }
    }

    private static JsonNode withEveryField(JsonNode schemas, JsonNode schema) {
        String reference =
                schema.path("$ref").asString(schema.at("/allOf/0/$ref").asString(""));
        if (!reference.isEmpty()) {
            return withEveryField(schemas, schemas.path(reference.substring(reference.lastIndexOf('/') + 1)));
        }
        if (schema.has("items")) {
            return Json.MAPPER.createArrayNode().add(withEveryField(schemas, schema.path("items")));
        }
        ObjectNode object = Json.MAPPER.createObjectNode();
        schema.path("properties").forEachEntry((name, field) -> object.set(name, withEveryField(schemas, field)));
        return object.isEmpty() ? object.stringNode("x") : object;
    }

    private static List<byte[]> savedForms(String text) {
        String windows = text.replace("\n", "\r\n");
        return List.of(
                text.getBytes(StandardCharsets.UTF_8),
                text.stripTrailing().getBytes(StandardCharsets.UTF_8),
                windows.getBytes(StandardCharsets.UTF_8),
                ("\uFEFF" + windows).getBytes(StandardCharsets.UTF_8),
                ("\uFEFF" + windows).getBytes(StandardCharsets.UTF_16LE),
                ("\uFEFF" + text).getBytes(StandardCharsets.UTF_16BE));
    }

    private static String asking(int number, String quantity) {
        return """
                apiVersion: v1
                kind: Pod
                metadata: {name: q%1$d}
                spec:
                  containers:
                    - name: main
                      image: app
                      resources:
                        requests:
                          cpu: %2$s
                          memory: %2$s
                """.formatted(number, quantity);
    }

    private Optional<String> worth(String quantity) {
        try {
            Bundle bundle = read(asking(0, quantity).getBytes(StandardCharsets.UTF_8));
            Resources requests = bundle.podSets()
                    .get(0)
                    .template()
                    .resources()
                    .containers()
                    .get(0)
                    .requests();
            return Optional.of(requests.get("cpu") + "m " + requests.get("memory"));
        } catch (ManifestException refused) {
            assertThat(refused).hasMessageContainingAll("line 10", "requests.cpu");
            return Optional.empty();
        }
    }

    private static long roundedUp(BigDecimal amount) {
        return amount.min(BigDecimal.valueOf(Long.MAX_VALUE))
                .setScale(0, RoundingMode.CEILING)
                .longValueExact();
    }

    private Bundle read(byte[] manifest) {
        return BundleReader.read(manifest, namespace, PlacementOverrides.NONE);
    }

    private List<JsonNode> documents(byte[] manifest) {
        return read(manifest).objects().stream()
                .<JsonNode>map(BundleObject::document)
                .toList();
    }

    private List<JsonNode> readByKubectl(String path) {
        String json = tools().kubectl("patch", "--local", "-f", path, "-p", "{}", "--type=merge", "-o", "json");
        try (MappingIterator<JsonNode> objects =
                Json.MAPPER.readerFor(JsonNode.class).readValues(json)) {
            return objects.readAll();
        }
    }

    private Tools tools() {
        return new Tools(east, home);
    }
}
