package dev.federation.server.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.parser.OpenAPIV3Parser;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.openapitools.openapidiff.core.compare.OpenApiDiff;
import org.openapitools.openapidiff.core.compare.OpenApiDiffOptions;
import org.openapitools.openapidiff.core.model.ChangedOpenApi;
import org.openapitools.openapidiff.core.output.ConsoleRender;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

class ReleasedRestApiTest {
    private static final String FILE = "openapi.yaml";
    private static final Path TODAY = Release.REPOSITORY.resolve("docs").resolve(FILE);

    @BeforeAll
    static void record() throws IOException {
        Release.recordIfAsked(release -> Files.copy(TODAY, release.file(FILE), StandardCopyOption.REPLACE_EXISTING));
    }

    @ParameterizedTest
    @MethodSource("dev.federation.server.release.Release#all")
    void aClientOfAReleaseIsStillServed(Release release) throws IOException {
        assertThat(breaks(read(release.file(FILE)), read(TODAY)))
                .as("breaks since %s", release)
                .isEmpty();
    }

    /** Each row sets a field, adds to a list or, with no value, removes a field. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            false | /paths                                           | /api/v1/whoami |
            false | /paths/~1api~1v1~1tokens/post/responses          | 201        |
            false | /paths/~1api~1v1~1audit/get                      | parameters | {name: x, in: query, required: true}
            false | /components/schemas/Workload/properties          | revision   |
            false | /components/schemas/Workload/properties          | exitCode   |
            false | /components/schemas/Workload/properties          | revision   | {type: string}
            false | /components/schemas/PodStatus/properties         | node       | {type: integer}
            false | /components/schemas/Phase                        | enum      | Paused
            true  | /paths/~1api~1v1~1audit/get                      | parameters | {name: x, in: query}
            true  | /components/schemas/Workload/properties          | more       | {type: string}
            true  | /paths                                           | /more      | {get: {responses: {}}}
            """)
    void aBreakIsToldFromAnAddition(boolean compatible, String pointer, String field, String value) throws IOException {
        ObjectNode changed = read(TODAY);
        ObjectNode parent = (ObjectNode) changed.at(pointer);
        if (value == null) {
            assertThat(parent.remove(field)).isNotNull();
        } else if (parent.get(field) instanceof ArrayNode list) {
            list.add(tree(value));
        } else {
            parent.set(field, tree(value));
        }

        assertThat(breaks(read(TODAY), changed).isEmpty()).isEqualTo(compatible);
    }

    private static List<String> breaks(ObjectNode earlier, ObjectNode now) {
        List<String> breaks = new ArrayList<>();
        ChangedOpenApi changes = OpenApiDiff.compare(
                model(earlier), model(now), OpenApiDiffOptions.builder().build());
        if (changes.isIncompatible()) {
            breaks.add(describe(changes));
        }
        // openapi-diff lets an optional field go, though clients read those too.
        earlier.at("/components/schemas")
                .forEachEntry((name, schema) -> schema.path("properties").propertyNames().stream()
                        .filter(field -> !now.at("/components/schemas")
                                .path(name)
                                .path("properties")
                                .has(field))
                        .forEach(field -> breaks.add(name + "." + field + " is gone")));
        return breaks;
    }

    /** As 3.0, since in a 3.1 description openapi-diff misses a changed type. */
    private static OpenAPI model(ObjectNode description) {
        return new OpenAPIV3Parser()
                .readContents(description.put("openapi", "3.0.3").toString())
                .getOpenAPI();
    }

    private static String describe(ChangedOpenApi changes) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        new ConsoleRender().render(changes, new OutputStreamWriter(text, StandardCharsets.UTF_8));
        return text.toString(StandardCharsets.UTF_8);
    }

    private static ObjectNode read(Path file) throws IOException {
        return (ObjectNode) tree(Files.readString(file));
    }

    private static JsonNode tree(String yaml) {
        return Json.MAPPER.valueToTree(new Yaml().load(yaml));
    }
}
