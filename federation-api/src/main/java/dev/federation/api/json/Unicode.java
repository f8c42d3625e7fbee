package dev.federation.api.json;

import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * Finds characters that a JSON or YAML escape can produce, but that cannot be stored or sent on. No message quotes the
 * text, which may be a Secret's.
 */
public final class Unicode {
    private static final String LONE_SURROGATE =
            "has half of a surrogate pair (U+D800 to U+DFFF), which is no character";

    private Unicode() {}

    /** Half of a surrogate pair has no form in UTF-8. NUL is allowed, as it is in the values of a ConfigMap. */
    public static Optional<String> valueProblem(String text) {
        return hasLoneSurrogate(text) ? Optional.of("a value " + LONE_SURROGATE) : Optional.empty();
    }

    public static Optional<String> keyProblem(String key) {
        if (key.indexOf('\0') >= 0) {
            return Optional.of("a key has the character NUL");
        }
        return hasLoneSurrogate(key) ? Optional.of("a key " + LONE_SURROGATE) : Optional.empty();
    }

    /** Throws an {@link InvalidField} that names the first place in the document with such a problem. */
    public static void check(Field document) {
        JsonNode node = document.node();
        if (node.isObject()) {
            document.entries().forEach((key, field) -> {
                refuse(field, keyProblem(key));
                check(field);
            });
        } else if (node.isArray()) {
            document.items().forEach(Unicode::check);
        } else if (node.isString()) {
            refuse(document, valueProblem(node.stringValue()));
        }
    }

    private static void refuse(Field place, Optional<String> problem) {
        if (problem.isPresent()) {
            throw place.invalid(problem.get());
        }
    }

    private static boolean hasLoneSurrogate(String text) {
        for (int i = 0; i < text.length(); ) {
            int point = text.codePointAt(i);
            if (Character.getType(point) == Character.SURROGATE) {
                return true;
            }
            i += Character.charCount(point);
        }
        return false;
    }
}
