package dev.federation.api.manifest.parse;

import dev.federation.api.json.Unicode;
import dev.federation.api.text.Excerpt;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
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
import org.yaml.snakeyaml.scanner.ScannerImpl;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Parses YAML as kubectl does. It reads the parser's events rather than composed nodes, so that the limits apply before
 * the memory is spent.
 */
final class YamlReader {
    private static final int LONGEST_PATH_SHOWN = 200;

    private final Parser parser;
    private final ParsedManifest parsed = new ParsedManifest();
    private final Map<String, JsonNode> anchors = new HashMap<>();

    /** The keys and indexes that lead to the value being read. */
    private final Deque<String> path = new ArrayDeque<>();

    private String kind = "";

    static {
        // kubectl knows these two escapes, and SnakeYAML has no other way to learn them.
        ScannerImpl.ESCAPE_REPLACEMENTS.put('\'', "'");
        ScannerImpl.ESCAPE_REPLACEMENTS.put('\t', "\t");
    }

    private YamlReader(Parser parser) {
        this.parser = parser;
    }

    static ParsedManifest read(String text) {
        LoaderOptions options = new LoaderOptions();
        // The size is already bounded, and SnakeYAML's own default is below what a manifest may have.
        options.setCodePointLimit(Integer.MAX_VALUE);
        YamlSource source = new YamlSource(text);
        YamlReader walk = new YamlReader(new ParserImpl(source, options));
        try {
            return walk.documents();
        } catch (ManifestException refused) {
            throw walk.located(refused);
        } catch (MarkedYAMLException malformed) {
            throw walk.located(YamlProblems.explain(malformed, text));
        } catch (YAMLException | NumberFormatException malformed) {
            throw walk.located(ManifestException.unreadable(source.getLine() + 1, "not valid YAML"));
        }
    }

    /**
     * Adds the document's number and the field's path. The path is left out if the document may be a Secret, because
     * broken YAML can turn a value into a key.
     */
    private ManifestException located(ManifestException refusal) {
        boolean mayBeSecret =
                kind.isEmpty() || kind.toLowerCase(Locale.ROOT).contains("secret") || kind.endsWith("List");
        String field =
                path.isEmpty() || mayBeSecret || !Set.of(".spec", ".metadata").contains(path.getFirst())
                        ? ""
                        : " (near " + Excerpt.of(String.join("", path).substring(1), LONGEST_PATH_SHOWN) + ")";
        return new ManifestException(
                refusal.kind(), "document " + (parsed.documents().size() + 1) + ", " + refusal.getMessage() + field);
    }

    private ParsedManifest documents() {
        while (!parser.checkEvent(Event.ID.StreamEnd)) {
            if (parser.getEvent().is(Event.ID.DocumentStart)) {
                anchors.clear();
                kind = "";
                int line = line(parser.peekEvent());
                parsed.addDocument(value(1), line);
            }
        }
        return parsed;
    }

    private JsonNode value(int depth) {
        NodeEvent event = (NodeEvent) parser.getEvent();
        int line = line(event);
        if (event instanceof AliasEvent) {
            return copyOf(event.getAnchor(), depth, line);
        }
        parsed.countValue(depth, line);
        // A redefined anchor loses its old value at once, and gets the new one only when that has been read in full.
        anchors.remove(event.getAnchor());
        JsonNode value;
        if (event instanceof ScalarEvent scalar) {
            parsed.countText(scalar.getValue(), line);
            value = YamlScalars.read(scalar, line);
        } else {
            value = event.is(Event.ID.MappingStart) ? mapping(depth, line) : sequence(depth);
        }
        if (event.getAnchor() != null) {
            anchors.put(event.getAnchor(), value);
        }
        return value;
    }

    private JsonNode valueAt(String step, int depth) {
        path.addLast(step);
        int line = line(parser.peekEvent());
        JsonNode value = value(depth);
        if (value.isString()) {
            refuse(Unicode.valueProblem(value.stringValue()), line);
        }
        path.removeLast();
        return value;
    }

    private JsonNode copyOf(String anchor, int depth, int line) {
        JsonNode original = anchors.get(anchor);
        if (original == null) {
            throw ManifestException.unreadable(
                    line,
                    "an alias names no anchor that ends before it in this document; quote text that starts with *");
        }
        parsed.countCopy(original, depth, line);
        return original.deepCopy();
    }

    private ArrayNode sequence(int depth) {
        ArrayNode sequence = JsonNodeFactory.instance.arrayNode();
        while (!parser.checkEvent(Event.ID.SequenceEnd)) {
            parsed.lines().noteMember(sequence, Integer.toString(sequence.size()), line(parser.peekEvent()));
            sequence.add(valueAt("[" + sequence.size() + "]", depth + 1));
        }
        parser.getEvent();
        return sequence;
    }

    private ObjectNode mapping(int depth, int firstLine) {
        ObjectNode mapping = parsed.newObject(firstLine);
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
                parsed.warnOfRepeatedKey(line);
            }
            parsed.lines().noteMember(mapping, key, line);
            mapping.set(key, valueAt("." + key, depth + 1));
            if (depth == 1 && key.equals("kind")) {
                kind = mapping.path(key).stringValueOpt().orElse("");
            }
        }
        parser.getEvent();
        return mapping;
    }

    private static String key(JsonNode key, int line) {
        if (key.isNull() || key.isContainer()) {
            throw ManifestException.unreadable(line, "a key must be text, not null, a list or an object");
        }
        refuse(Unicode.keyProblem(key.asString()), line);
        return key.asString();
    }

    private static void refuse(Optional<String> problem, int line) {
        if (problem.isPresent()) {
            throw ManifestException.unreadable(line, problem.get());
        }
    }

    /** As in kubectl, a merge key ({@code <<}) overwrites the keys above it, and the first of several sources wins. */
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
