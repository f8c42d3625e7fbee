package dev.federation.server.store.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.federation.api.facts.Taint;
import dev.federation.api.json.Json;
import dev.federation.server.core.scheduling.cluster.NodePool;
import dev.federation.server.core.workload.AttemptPhase;
import dev.federation.server.core.workload.Mode;
import dev.federation.server.core.workload.RevisionPhase;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.runtime.manifests.Manifest;
import dev.federation.server.support.Samples;
import dev.federation.server.support.UnusedFields;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Holds the stored records to a golden file. After adding a stored field, see that {@link SampleWorkloads} sets it,
 * and write the file again with {@code -Dgolden=write}. Once a release has written this format, any other change to the
 * file needs a new {@link StoredForm#VERSION} and a migration.
 */
class StoredFormatTest {

    private static final Path GOLDEN = Path.of("src/test/resources/store/format-" + StoredForm.VERSION + ".jsonl");

    /** Each line of the golden file is one value of a column: {@code {"workload.state": ...}}. */
    private static final List<Column<?>> COLUMNS = List.of(
            new Column<>(
                    "workload.state",
                    StoredForm.WorkloadRow.class,
                    SampleWorkloads.all(),
                    StoredForm::write,
                    StoredForm::read),
            new Column<>(
                    "workload_manifest.content",
                    StoredForm.RevisionRow.class,
                    SampleWorkloads.SPECS.subList(0, 1),
                    StoredForm::writeSpec,
                    StoredForm::readSpec),
            new Column<>(
                    "workload_manifest.documents",
                    StoredManifest.class,
                    Samples.of(Manifest.class),
                    manifest -> new String(StoredManifest.write(manifest.objects(), manifest.patches()), UTF_8),
                    text -> StoredManifest.read(text.getBytes(UTF_8), Manifest::new)),
            new Column<>(
                    "cluster.taints",
                    StoredTaint[].class,
                    List.of(Samples.of(Taint.class)),
                    StoredTaint::write,
                    StoredTaint::read),
            new Column<>(
                    "cluster.scalable_nodes",
                    StoredNodePool[].class,
                    List.of(Samples.of(NodePool.class)),
                    StoredNodePool::write,
                    StoredNodePool::read));

    private record Column<T>(
            String name, Class<?> stored, List<T> samples, Function<T, String> write, Function<String, T> read) {

        Stream<String> lines() {
            return samples.stream().map(sample -> "{\"" + name + "\":" + write.apply(sample) + "}");
        }

        List<JsonNode> golden() throws IOException {
            return Files.readAllLines(GOLDEN).stream()
                    .map(Json.MAPPER::readTree)
                    .filter(line -> line.has(name))
                    .map(line -> line.get(name))
                    .toList();
        }

        JsonNode rewrite(JsonNode row) {
            return Json.MAPPER.readTree(write.apply(read.apply(row.toString())));
        }

        List<T> samplesReadBack() {
            return samples.stream().map(write).map(read).toList();
        }

        @Override
        public String toString() {
            return name;
        }
    }

    static List<Column<?>> columns() {
        return COLUMNS;
    }

    @BeforeAll
    static void writeIfAsked() throws IOException {
        if ("write".equals(System.getProperty("golden"))) {
            Files.write(GOLDEN, COLUMNS.stream().flatMap(Column::lines).toList());
        }
    }

    @ParameterizedTest
    @MethodSource("columns")
    void theGoldenFileIsReadAndWrittenAgainUnchanged(Column<?> column) throws IOException {
        assertThat(column.golden())
                .isNotEmpty()
                .allSatisfy(row -> assertThat(column.rewrite(row)).isEqualTo(row));
    }

    /** These samples set every field of the domain's records, so this fails for a field that the mapper lacks. */
    @Test
    void everyFieldOfASpecIsStored() {
        assertThat(Samples.of(WorkloadSpec.class))
                .allSatisfy(spec -> assertThat(StoredForm.readSpec(StoredForm.writeSpec(spec)))
                        .isEqualTo(spec));
    }

    @ParameterizedTest
    @MethodSource("columns")
    void whatIsWrittenIsReadBackEqual(Column<?> column) {
        assertThat(column.samplesReadBack()).isEqualTo(column.samples());
    }

    @Test
    void theGoldenFileHasEveryStoredFieldEnumValueAndSubtype() throws IOException {
        List<Object> stored = new ArrayList<>();
        for (Column<?> column : COLUMNS) {
            for (JsonNode row : column.golden()) {
                Object value = StoredJson.MAPPER.treeToValue(row, column.stored());
                stored.addAll(value instanceof Object[] items ? List.of(items) : List.of(value));
            }
        }

        assertThat(new ClassFileImporter()
                                .withImportOption(new ImportOption.DoNotIncludeTests())
                                .importPackagesOf(StoredForm.class)
                                .stream()
                                .map(JavaClass::reflect)
                                .flatMap(type -> UnusedFields.of(type, stored).stream())
                                .distinct())
                .as("missing from %s; set each in SampleWorkloads, and run this test with -Dgolden=write", GOLDEN)
                .isEmpty();
    }

    @Test
    void theSamplesHaveEveryPhaseAndMode() {
        List<Workload> samples = SampleWorkloads.all();
        assertThat(SampleWorkloads.PHASES)
                .extracting(phase -> (Object) phase.getClass())
                .containsExactlyInAnyOrder((Object[]) AttemptPhase.class.getPermittedSubclasses());
        assertThat(samples.stream()
                        .flatMap(workload -> workload.revisions().all().stream())
                        .map(revision -> (Object) revision.phase().getClass()))
                .contains((Object[]) RevisionPhase.class.getPermittedSubclasses());
        assertThat(samples.stream().map(workload -> (Object) workload.mode().getClass()))
                .contains((Object[]) Mode.class.getPermittedSubclasses());
    }

    /** Samples have the same value in all booleans and numbers, which hides a mapper that mixes up two of them. */
    @Test
    void eachBooleanAndNumberOfASpecIsKeptApartFromTheOthers() {
        WorkloadSpec spec = SampleWorkloads.SPECS.get(0);
        ObjectNode row = Json.MAPPER.readTree(StoredForm.writeSpec(spec)).asObject();

        changeEachLeaf(
                row.get("spec"),
                () -> assertThat(Json.MAPPER.readTree(StoredForm.writeSpec(StoredForm.readSpec(row.toString()))))
                        .isEqualTo(row));
    }

    @Test
    void aZeroOrAnEmptyTextThatDiffersFromNullIsKept() {
        List<Object> records = List.of(
                new StoredToleration("key", "", ""),
                new StoredRunnableStatus.StoredPodStatus("p", null, "Succeeded", 0, null));

        assertThat(records)
                .allSatisfy(value -> assertThat(StoredJson.MAPPER.readValue(
                                StoredJson.MAPPER.writeValueAsString(value), value.getClass()))
                        .isEqualTo(value));
        String refusing =
                StoredForm.writeSpec(SampleWorkloads.SPECS.get(0)).replace("\"failover\":true", "\"failover\":false");
        assertThat(StoredForm.writeSpec(StoredForm.readSpec(refusing))).contains("\"failover\":false");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        "version":1,         | "version":7,             | format version 7
        "version":1,         | ''                       | no format version
        "keepsObjects":true  | "keepsThings":true       | keepsThings
        "lastAttempt":1      | "firstAttempt":1         | firstAttempt
        "RoundRobin"         | "Random"                 | Random
        "maxSurge":"maxSurge", | ''                     | maxSurge
        """)
    void whatIsUnknownOrMissingIsAnErrorThatNamesIt(String known, String unknown, String named) {
        String row = StoredForm.write(SampleWorkloads.all().get(0));

        assertThat(row).contains(known);
        assertThatThrownBy(() -> StoredForm.read(row.replace(known, unknown))).hasMessageContaining(named);
    }

    @Test
    void aSpecIsWrittenOncePerRowAndNoMethodAddsAField() {
        String row = StoredForm.write(SampleWorkloads.all().get(0));

        assertThat(row).containsOnlyOnce("keptAfterFinish").doesNotContain("\"namespace\":false");
    }

    /** Runs the check once for each boolean and number, with only that one changed. */
    private static void changeEachLeaf(JsonNode node, Runnable check) {
        if (node instanceof ObjectNode object) {
            for (String name : List.copyOf(object.propertyNames())) {
                JsonNode value = object.get(name);
                if (value.isBoolean() || value.isInt()) {
                    if (value.isInt()) {
                        object.put(name, value.intValue() + 1);
                    } else {
                        object.remove(name);
                    }
                    check.run();
                    object.set(name, value);
                }
            }
        }
        node.forEach(child -> changeEachLeaf(child, check));
    }
}
