package dev.federation.agent;

import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Json;
import dev.federation.api.wire.Delegation;
import java.util.List;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.node.ObjectNode;

/** Short ways to write objects in tests. */
public final class Yamls {
    private Yamls() {}

    public static ObjectNode tree(String yaml) {
        return Json.MAPPER.valueToTree(new Yaml().load(yaml));
    }

    /** An item named {@code x}, whose digest is {@code d}. */
    public static Delegation.Item item(RunnableKind kind, String yaml) {
        return new Delegation.Item(kind.named("x"), "d", tree(yaml), List.of(), List.of(), Delegation.Tenure.NEW);
    }
}
