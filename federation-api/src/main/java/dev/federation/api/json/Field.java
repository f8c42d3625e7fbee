package dev.federation.api.json;

import dev.federation.api.text.Excerpt;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * A value in a document, with its path. Nothing is coerced: a value of the wrong type throws {@link InvalidField},
 * which names the path and the type but not the value, since that may be a secret. Null counts as absent, as it does in
 * Kubernetes.
 */
public final class Field {
    private static final Pattern PLAIN_NAME = Pattern.compile("[\\w-]+");
    private static final int LONGEST_NAME_SHOWN = 320;

    private final JsonNode node;
    private final @Nullable Field parent;
    /** The field's name or, in a list, its index. */
    private final String key;

    private Field(JsonNode node, @Nullable Field parent, String key) {
        this.node = node;
        this.parent = parent;
        this.key = key;
    }

    public static Field of(JsonNode document) {
        return new Field(document, null, "");
    }

    public JsonNode node() {
        return node;
    }

    public boolean present() {
        return !node.isMissingNode() && !node.isNull();
    }

    /** A field of this object. Every field of an absent object is absent. */
    public Field get(String name) {
        JsonNode child = holds(node.isObject(), "an object") ? node.path(name) : MissingNode.getInstance();
        return new Field(child, this, name);
    }

    public String text() {
        if (!present()) {
            throw invalid("is required");
        }
        return text("");
    }

    public String text(String fallback) {
        if (node.isNumber() || node.isBoolean()) {
            throw invalid("must be a string, not " + type() + "; put it in quotes");
        }
        return holds(node.isString(), "a string") ? node.stringValue() : fallback;
    }

    /**
     * Parses the text, which is required. An {@link IllegalArgumentException} from the parser becomes an {@link
     * InvalidField}.
     */
    public <T> T parsed(Function<String, T> parser) {
        try {
            return parser.apply(text());
        } catch (IllegalArgumentException refused) {
            throw invalid(String.valueOf(refused.getMessage()));
        }
    }

    /** Returns this field, or throws if the rule finds a problem with its text. Absent text is checked as empty. */
    public Field checked(Function<String, Optional<String>> rule) {
        Optional<String> problem = rule.apply(text(""));
        if (problem.isPresent()) {
            throw invalid(present() ? problem.get() : "is required");
        }
        return this;
    }

    public boolean bool(boolean fallback) {
        return holds(node.isBoolean(), "true or false") ? node.booleanValue() : fallback;
    }

    public int integer(int fallback) {
        if (!holds(node.isNumber(), "a whole number")) {
            return fallback;
        }
        double value = node.numberValue().doubleValue();
        if (value != (int) value) {
            throw invalid("must be a whole number that fits in 32 bits");
        }
        return (int) value;
    }

    /** Empty if the list is absent. */
    public List<Field> items() {
        List<Field> items = new ArrayList<>();
        if (holds(node.isArray(), "a list")) {
            for (JsonNode item : node) {
                items.add(new Field(item, this, Integer.toString(items.size())));
            }
        }
        return items;
    }

    /** In the order written; empty if the object is absent. */
    public Map<String, Field> entries() {
        Map<String, Field> entries = new LinkedHashMap<>();
        if (holds(node.isObject(), "an object")) {
            node.propertyNames().forEach(name -> entries.put(name, get(name)));
        }
        return entries;
    }

    /** A null value reads as empty, which is how an API server stores it. */
    public Map<String, String> textMap() {
        Map<String, String> texts = new LinkedHashMap<>();
        entries().forEach((name, value) -> texts.put(name, value.text("")));
        return texts;
    }

    /** Returns this object, or throws if it has a field that is not listed. */
    public Field only(String... names) {
        List<String> known = List.of(names);
        entries().forEach((name, value) -> {
            if (!known.contains(name)) {
                throw value.invalid("unknown field; the known ones are " + String.join(", ", known));
            }
        });
        return this;
    }

    public InvalidField invalid(String problem) {
        return new InvalidField(this, path(), problem);
    }

    /** An error that names only the parent object and not this key, because a wrong key may be part of a secret. */
    public InvalidField invalidKey(String problem) {
        return new InvalidField(
                new Field(MissingNode.getInstance(), parent, key), parent == null ? "" : parent.path(), problem);
    }

    /**
     * Calls the lookup with this field's parent and key, then with each enclosing field's, and returns the first
     * result.
     */
    public <T> Optional<T> nearest(BiFunction<JsonNode, String, Optional<T>> lookup) {
        Field around = parent;
        return around == null
                ? Optional.empty()
                : lookup.apply(around.node, key).or(() -> around.nearest(lookup));
    }

    /** Whether a value is present. Throws if it is present with the wrong type. */
    private boolean holds(boolean typeMatches, String expected) {
        if (!typeMatches && present()) {
            throw invalid("must be " + expected + ", not " + type());
        }
        return typeMatches;
    }

    private String type() {
        return switch (node.getNodeType()) {
            case ARRAY -> "a list";
            case OBJECT -> "an object";
            case NUMBER -> "a number";
            case BOOLEAN -> "a boolean";
            default -> "a string";
        };
    }

    private String path() {
        if (parent == null) {
            return "";
        }
        String before = parent.path();
        if (parent.node.isArray()
                || key.length() > LONGEST_NAME_SHOWN
                || !PLAIN_NAME.matcher(key).matches()) {
            return before + "[" + Excerpt.of(key, LONGEST_NAME_SHOWN) + "]";
        }
        return before.isEmpty() ? key : before + "." + key;
    }
}
