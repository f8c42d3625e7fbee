package dev.federation.server.http.openapi;

import dev.federation.api.json.Json;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** JSON trees as YAML, and patches for them. */
final class YamlTrees {
    private YamlTrees() {}

    static ObjectNode object() {
        return Json.MAPPER.createObjectNode();
    }

    static ObjectNode reference(String kind, String name) {
        return object().put("$ref", "#/components/" + kind + "/" + name);
    }

    static JsonNode fromYaml(String text) {
        return JsonMapper.shared().valueToTree(new Yaml().load(text));
    }

    static String toYaml(JsonNode tree) {
        DumperOptions options = new DumperOptions();
        options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        options.setSplitLines(false);
        return new Yaml(options).dump(JsonMapper.shared().treeToValue(tree, Object.class));
    }

    /** Applies a JSON merge patch in place. */
    static ObjectNode patch(ObjectNode target, JsonNode patch) {
        patch.properties().forEach(field -> {
            if (field.getValue().isNull()) {
                target.remove(field.getKey());
            } else if (field.getValue().isObject()) {
                patch(target.withObjectProperty(field.getKey()), field.getValue());
            } else {
                target.set(field.getKey(), field.getValue());
            }
        });
        return target;
    }

    static ObjectNode sorted(JsonNode object) {
        ObjectNode sorted = object();
        object.propertyNames().stream().sorted().forEach(name -> sorted.set(name, object.get(name)));
        return sorted;
    }
}
