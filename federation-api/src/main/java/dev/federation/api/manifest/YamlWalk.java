package dev.federation.api.manifest;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Builds trees from YAML as kubectl does. It walks the parser's events, not composed nodes, so that the limits apply
 * before the memory is spent.
 */
final class YamlWalk {
    private final Parser parser;
    private final Trees trees = new Trees();
    private final Map<String, JsonNode> anchors = new HashMap<>();

    private YamlWalk(Parser parser) {
        this.parser = parser;
    }

    static Trees read(String text) {
        LoaderOptions options = new LoaderOptions();
        // The size is already bounded, and SnakeYAML's own default is below what a manifest may have.
        options.setCodePointLimit(Integer.MAX_VALUE);
        YamlSource source = new YamlSource(text);
        try {
            return new YamlWalk(new ParserImpl(source, options)).documents();
        } catch (MarkedYAMLException malformed) {
            throw YamlProblems.explain(malformed, text);
        } catch (YAMLException | NumberFormatException malformed) {
            throw ManifestException.unreadable(source.getLine() + 1, "not valid YAML");
        }
    }

    private Trees documents() {
        while (!parser.checkEvent(Event.ID.StreamEnd)) {
            if (parser.getEvent().is(Event.ID.DocumentStart)) {
                anchors.clear();
                int line = line(parser.peekEvent());
                trees.addDocument(value(1), line);
            }
        }
        return trees;
    }

    private JsonNode value(int depth) {
        NodeEvent event = (NodeEvent) parser.getEvent();
        int line = line(event);
        if (event instanceof AliasEvent) {
            return copyOf(event.getAnchor(), depth, line);
        }
        trees.countValue(depth, line);
        // An anchor that is set again hides the old value at once, but has its new one only when that is complete.
        anchors.remove(event.getAnchor());
        JsonNode value;
        if (event instanceof ScalarEvent scalar) {
            trees.countText(scalar.getValue(), line);
            value = Scalars.read(scalar, line);
        } else {
            value = event.is(Event.ID.MappingStart) ? mapping(depth, line) : sequence(depth);
        }
        if (event.getAnchor() != null) {
            anchors.put(event.getAnchor(), value);
        }
        return value;
    }

    private JsonNode copyOf(String anchor, int depth, int line) {
        JsonNode original = anchors.get(anchor);
        if (original == null) {
            throw ManifestException.unreadable(
                    line,
                    "an alias names no anchor that ends before it in this document; quote text that starts with *");
        }
        trees.countCopy(original, depth, line);
        return original.deepCopy();
    }

    private ArrayNode sequence(int depth) {
        ArrayNode sequence = JsonNodeFactory.instance.arrayNode();
        while (!parser.checkEvent(Event.ID.SequenceEnd)) {
            sequence.add(value(depth + 1));
        }
        parser.getEvent();
        return sequence;
    }

    private ObjectNode mapping(int depth, int firstLine) {
        ObjectNode mapping = trees.newObject(firstLine);
        Set<String> written = new HashSet<>();
        while (!parser.checkEvent(Event.ID.MappingEnd)) {
            Event next = parser.peekEvent();
            int line = line(next);
            if (next.is(Event.ID.MappingStart)) {
                throw ManifestException.unreadable(line, YamlProblems.UNRENDERED_TEMPLATE);
            }
            String key = key(value(depth + 1), line);
            if (next instanceof ScalarEvent scalar && scalar.isPlain() && key.equals("<<")) {
                merge(mapping, value(depth + 1), line);
                continue;
            }
            if (!written.add(key)) {
                trees.warnOfRepeatedKey(line);
            }
            mapping.set(key, value(depth + 1));
        }
        parser.getEvent();
        return mapping;
    }

    private static String key(JsonNode key, int line) {
        if (key.isNull() || key.isContainer()) {
            throw ManifestException.unreadable(line, "a key must be text, not null, a list or an object");
        }
        return key.asString();
    }

    /** As in kubectl, a merge replaces the keys written above it, and the first of several sources wins. */
    private static void merge(ObjectNode into, JsonNode sources, int line) {
        int count = sources.isArray() ? sources.size() : 1;
        for (int i = count - 1; i >= 0; i--) {
            if (!((sources.isArray() ? sources.get(i) : sources) instanceof ObjectNode source)) {
                throw ManifestException.unreadable(line, "<< takes an object or a list of objects");
            }
            into.setAll(source);
        }
    }

    private static int line(Event event) {
        return event.getStartMark().getLine() + 1;
    }
}
