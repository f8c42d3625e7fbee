package dev.federation.agent.document;

import dev.federation.api.json.Json;
import java.util.List;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The lists that platforms and controllers append to, although {@code managedFields} treats them as atomic. They are
 * merged entry by entry. Any other list without keys, such as {@code args} or a NetworkPolicy's rules, changes its
 * meaning with an extra entry, and so is treated as one value.
 */
final class SharedLists {
    private static final Pattern PATHS = Pattern.compile(
            "secrets|imagePullSecrets|metadata\\.finalizers|.*\\.spec\\.(tolerations|imagePullSecrets)|.*]\\.envFrom");

    /** The fields that entries of these lists can have. The API server drops any other. */
    private static final List<String> FIELDS = List.of(
            "name", "key", "operator", "value", "effect", "tolerationSeconds", "prefix", "configMapRef", "secretRef");

    private SharedLists() {}

    static boolean includes(String path) {
        return PATHS.matcher(path).matches();
    }

    static boolean same(JsonNode entry, JsonNode other) {
        return FieldHashes.canonical(identity(entry)).equals(FieldHashes.canonical(identity(other)));
    }

    /** The entry as the API server stores it. */
    static JsonNode identity(JsonNode entry) {
        if (!entry.isObject()) {
            return entry;
        }
        ObjectNode stored = Json.MAPPER.createObjectNode();
        FIELDS.stream()
                .filter(field -> entry.hasNonNull(field)
                        && !entry.path(field).stringValue("?").isEmpty())
                .forEach(field -> stored.set(field, entry.path(field)));
        return stored;
    }
}
