package dev.federation.api.manifest.parse;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.json.Json;
import dev.federation.api.json.Unicode;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.UnexpectedEndOfInputException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Parses a stream of JSON documents. */
final class JsonReader {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final Pattern QUOTED_FIRST_KEY = Pattern.compile("\\s*+\\{\\s*+\"");
    private static final Pattern YAML_SEPARATOR = Pattern.compile("(?m)^---");

    private final JsonParser parser;
    private final ParsedManifest parsed = new ParsedManifest();

    private JsonReader(JsonParser parser) {
        this.parser = parser;
    }

    static ParsedManifest read(String text) {
        try (JsonParser parser = Json.MAPPER.createParser(text)) {
            return new JsonReader(parser).documents();
        }
    }

    /** For a text that is neither valid JSON nor valid YAML: whether the JSON error is the more helpful one to show. */
    static boolean looksLikeJson(String text) {
        return QUOTED_FIRST_KEY.matcher(text).lookingAt()
                && !YAML_SEPARATOR.matcher(text).find();
    }

    private ParsedManifest documents() {
        try {
            while (parser.nextToken() != null) {
                int line = line();
                parsed.addDocument(value(1), line);
            }
            return parsed;
        } catch (JacksonException malformed) {
            TokenStreamLocation where = requireNonNullElse(malformed.getLocation(), parser.currentLocation());
            throw ManifestException.unreadable(
                    where.getLineNr(),
                    malformed instanceof UnexpectedEndOfInputException
                            ? "the JSON ends before it is complete"
                            : "not valid JSON near column " + where.getColumnNr()
                                    + "; check commas, quotes and brackets");
        }
    }

    private JsonNode value(int depth) {
        parsed.countValue(depth, line());
        return switch (parser.currentToken()) {
            case START_OBJECT -> object(depth);
            case START_ARRAY -> array(depth);
            case VALUE_STRING -> NODES.stringNode(text(Unicode::valueProblem));
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT ->
                YamlScalars.number(parser.getString())
                        .orElseThrow(() -> ManifestException.unreadable(line(), "a number is too large"));
            case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
            default -> NODES.nullNode();
        };
    }

    private ObjectNode object(int depth) {
        ObjectNode object = parsed.newObject(line());
        while (parser.nextToken() != JsonToken.END_OBJECT) {
            String key = text(Unicode::keyProblem);
            if (object.has(key)) {
                parsed.warnOfRepeatedKey(line());
            }
            parsed.lines().noteMember(object, key, line());
            parser.nextToken();
            object.set(key, value(depth + 1));
        }
        return object;
    }

    private ArrayNode array(int depth) {
        ArrayNode array = NODES.arrayNode();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            parsed.lines().noteMember(array, Integer.toString(array.size()), line());
            array.add(value(depth + 1));
        }
        return array;
    }

    private String text(Function<String, Optional<String>> rule) {
        String text = parser.getString();
        parsed.countText(text, line());
        rule.apply(text).ifPresent(problem -> {
            throw ManifestException.unreadable(
                    line(),
                    problem + ", near column " + parser.currentTokenLocation().getColumnNr());
        });
        return text;
    }

    private int line() {
        return parser.currentTokenLocation().getLineNr();
    }
}
