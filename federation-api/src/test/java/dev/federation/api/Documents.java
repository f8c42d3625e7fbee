package dev.federation.api;

import dev.federation.api.json.Field;
import dev.federation.api.json.Json;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;

/** Lets tests write documents as short YAML, and read recorded ones. */
public final class Documents {
    private Documents() {}

    public static JsonNode tree(String yaml) {
        return Json.MAPPER.valueToTree(new Yaml().load(yaml));
    }

    /** The lines of a JSON Lines resource. */
    public static Stream<JsonNode> lines(String resource) {
        return Json.MAPPER
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(Documents.class.getResourceAsStream(resource))
                .readAll()
                .stream();
    }

    public static Field field(String yaml) {
        return Field.of(tree(yaml));
    }
}
