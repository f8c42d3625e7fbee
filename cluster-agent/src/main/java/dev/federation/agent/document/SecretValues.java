package dev.federation.agent.document;

import dev.federation.api.facts.ObjectRef;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Compares the values of a Secret's document with those in the cluster. */
final class SecretValues {
    private SecretValues() {}

    static boolean isSecret(ObjectRef ref) {
        return ref.groupKind().equals("Secret");
    }

    /** Moves {@code stringData} into {@code data}, as the API server does. */
    static ObjectNode asStored(ObjectNode secret) {
        secret.path("stringData").forEachEntry((key, value) -> {
            if (value.isString() || value.isNull()) {
                byte[] bytes = value.stringValue("").getBytes(StandardCharsets.UTF_8);
                secret.withObjectProperty("data").put(key, Base64.getEncoder().encodeToString(bytes));
            } else {
                // Not a string, so it is passed on for the API server to refuse.
                secret.withObjectProperty("data").set(key, value);
            }
        });
        secret.remove("stringData");
        return secret;
    }

    /** The keys for which someone else has written a different value. The document must come from {@link #asStored}. */
    static List<String> overwritten(ObjectNode document, ObjectNode live) {
        ManagedFields data = ManagedFields.of(live).field("data");
        return document.path("data").propertyNames().stream()
                .filter(key -> {
                    JsonNode value = live.path("data").path(key);
                    return !value.isMissingNode()
                            && !text(value).equals(text(document.path("data").path(key)))
                            && !data.field(key).theirs().isEmpty();
                })
                .sorted()
                .toList();
    }

    /** Makes the document agree with the cluster on this key. */
    static void accept(ObjectNode document, ObjectNode live, String key) {
        document.withObjectProperty("data").set(key, live.path("data").path(key));
    }

    /** The value without line breaks, which base64 may contain. */
    static String text(JsonNode value) {
        return value.stringValue("").replaceAll("[\r\n]", "");
    }
}
