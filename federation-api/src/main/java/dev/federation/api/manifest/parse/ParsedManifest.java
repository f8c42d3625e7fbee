package dev.federation.api.manifest.parse;

import dev.federation.api.manifest.parse.ManifestException.Kind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The documents that a parser has read from one text. The parser counts each value here as it goes, so that the limits
 * on memory and depth apply before the memory is spent.
 */
public final class ParsedManifest {
    public static final int MAX_DEPTH = 100;
    public static final int MAX_VALUES = 500_000;
    /** The size as JSON, with YAML aliases expanded. This keeps a bundle well within one message to an agent. */
    public static final int MAX_EXPANDED_BYTES = 2 * ManifestParser.MAX_BYTES;

    /** With a heap below 1 GiB, the densest manifests reach this before the other limits. */
    public static final long MAX_MEMORY_BYTES =
            Math.max(64 << 20, Runtime.getRuntime().maxMemory() / 4);

    private static final int MAX_WARNINGS = 10;
    private static final int MEMORY_PER_VALUE = 24;
    private static final int MEMORY_PER_OBJECT = 88;
    private static final int MEMORY_PER_TEXT = 64;

    /** The copy that an alias makes has its own maps, but shares its strings with the original. */
    private static final int MEMORY_PER_COPIED_OBJECT = 136;

    private static final int MEMORY_PER_COPIED_KEY = 40;

    private final List<ObjectNode> documents = new ArrayList<>();
    private final LineNumbers lines = new LineNumbers();
    private final List<String> warnings = new ArrayList<>();
    private Optional<Integer> firstRepeatedKeyLine = Optional.empty();
    private int values;
    private long bytes;
    private long memoryBytes;

    public List<ObjectNode> documents() {
        return documents;
    }

    public List<String> warnings() {
        return warnings;
    }

    public LineNumbers lines() {
        return lines;
    }

    /** Drops a null document, which is what a template leaves when it renders nothing. */
    void addDocument(JsonNode document, int line) {
        if (document instanceof ObjectNode object) {
            documents.add(object);
            lines.noteDocument(object, line);
        } else if (!document.isNull()) {
            throw ManifestException.unreadable(
                    line, "a document must be an object with apiVersion and kind, not " + mistake(document));
        }
    }

    ObjectNode newObject(int line) {
        countMemory(MEMORY_PER_OBJECT, line);
        ObjectNode object = new ObjectNode(JsonNodeFactory.instance, new LinkedHashMap<>(4));
        lines.noteStart(object, line);
        return object;
    }

    public Optional<Integer> firstRepeatedKeyLine() {
        return firstRepeatedKeyLine;
    }

    void warnOfRepeatedKey(int line) {
        firstRepeatedKeyLine = firstRepeatedKeyLine.or(() -> Optional.of(line));
        if (warnings.size() < MAX_WARNINGS) {
            warnings.add("line " + line + ": a key is repeated, and its last value wins");
        }
    }

    void countValue(int depth, int line) {
        if (depth > MAX_DEPTH) {
            throw tooLarge(line, "values are nested more than " + MAX_DEPTH + " deep");
        }
        if (++values > MAX_VALUES) {
            throw tooLarge(line, "the manifest holds more than " + MAX_VALUES + " values, with aliases expanded");
        }
        countMemory(MEMORY_PER_VALUE, line);
    }

    void countText(String text, int line) {
        countJson(text, line);
        countMemory(MEMORY_PER_TEXT + text.length(), line);
    }

    public static String memoryLimit() {
        return (MAX_MEMORY_BYTES >> 20) + " MiB of memory, which is the limit with this heap (-Xmx)";
    }

    private void countMemory(int more, int line) {
        memoryBytes += more;
        if (memoryBytes > MAX_MEMORY_BYTES) {
            throw tooLarge(line, "the manifest's values take more than " + memoryLimit());
        }
    }

    private void countJson(String text, int line) {
        for (int i = 0; i < text.length(); i++) {
            bytes += maxJsonBytes(text.charAt(i));
        }
        if (bytes > MAX_EXPANDED_BYTES) {
            throw tooLarge(
                    line, "the manifest is larger than " + (MAX_EXPANDED_BYTES >> 20) + " MiB with aliases expanded");
        }
    }

    /** Counts what a copy of the tree would add, before the copy is made. */
    void countCopy(JsonNode tree, int depth, int line) {
        countValue(depth, line);
        if (tree.isString()) {
            countJson(tree.stringValue(), line);
        } else if (tree.isObject()) {
            countMemory(MEMORY_PER_COPIED_OBJECT + MEMORY_PER_COPIED_KEY * tree.size(), line);
        }
        tree.propertyNames().forEach(name -> countJson(name, line));
        tree.forEach(child -> countCopy(child, depth + 1, line));
    }

    private static String mistake(JsonNode document) {
        if (document.isArray()) {
            return "a list; separate objects with ---, or make them the items of a List";
        }
        String text = document.asString();
        if (text.contains(":\u00A0")) {
            return "plain text; a colon is followed by a no-break space instead of a plain one";
        }
        return text.startsWith("//")
                ? "plain text; // does not start a comment"
                : "plain text; to send a file with curl, write @ before its name";
    }

    public static int maxJsonBytes(char c) {
        if (c == '\n' || c == '\r' || c == '\t' || c == '"' || c == '\\') {
            return 2;
        }
        if (c < ' ' || Character.isSurrogate(c)) {
            return 6;
        }
        return c < 0x80 ? 1 : 3;
    }

    private static ManifestException tooLarge(int line, String problem) {
        return new ManifestException(Kind.TOO_LARGE, "line " + line + ": " + problem);
    }
}
