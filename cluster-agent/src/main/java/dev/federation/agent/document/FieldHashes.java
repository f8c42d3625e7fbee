package dev.federation.agent.document;

import dev.federation.api.json.Json;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import tools.jackson.databind.JsonNode;

/**
 * A short hash of each part of a document that was written to the cluster. The agent keeps no earlier revision on disk,
 * so these hashes tell it which parts the next revision changes. Paths are as in {@code spec.containers[main].image}.
 */
final class FieldHashes {
    /** For an object of which nothing is recorded. Every part counts as changed. */
    static final FieldHashes UNKNOWN = new FieldHashes(Set.of());

    private static final int LENGTH = 8;

    /** This many hashes take 32 KiB, of the 256 KiB that an object's annotations may have. */
    private static final int MAX_HASHES = 4096;

    private final Set<String> hashes;

    private FieldHashes(Set<String> hashes) {
        this.hashes = hashes;
    }

    static FieldHashes of(JsonNode document) {
        Set<String> hashes = new TreeSet<>();
        document.forEachEntry((name, value) -> add(hashes, name, value));
        return new FieldHashes(hashes);
    }

    static FieldHashes parse(String text) {
        Set<String> hashes = new TreeSet<>();
        for (int end = LENGTH; end <= text.length(); end += LENGTH) {
            hashes.add(text.substring(end - LENGTH, end));
        }
        return new FieldHashes(hashes);
    }

    /** The annotation's value; empty if there are too many hashes. */
    Optional<String> text() {
        return hashes.size() > MAX_HASHES ? Optional.empty() : Optional.of(String.join("", hashes));
    }

    boolean isKnown() {
        return !hashes.isEmpty();
    }

    /** Whether the document had this value at this path. */
    boolean has(String path, JsonNode value) {
        return isKnown() && hashes.contains(hash(path + "=" + canonical(value)));
    }

    /** Whether the document had any object at this path. */
    boolean hasObjectAt(String path) {
        return hashes.contains(hash(path));
    }

    /** Whether the document had this entry in the list at this path, which is one of the {@link SharedLists}. */
    boolean hasEntry(String path, JsonNode entry) {
        return has(path + "[]", SharedLists.identity(entry));
    }

    /** The path of a list's entry; empty unless the entry has a name that is unique in the list. */
    static Optional<String> pathOfEntry(String path, JsonNode list, JsonNode entry) {
        JsonNode name = entry.path("name");
        boolean unique = name.isString()
                && list.valueStream()
                                .filter(other -> other.path("name").equals(name))
                                .count()
                        == 1;
        return unique ? Optional.of(path + "[" + name.stringValue() + "]") : Optional.empty();
    }

    static String canonical(JsonNode value) {
        return new String(Json.canonical(value), StandardCharsets.UTF_8);
    }

    private static void add(Set<String> hashes, String path, JsonNode value) {
        hashes.add(hash(path + "=" + canonical(value)));
        if (value.isObject()) {
            hashes.add(hash(path));
            value.forEachEntry((name, field) -> add(hashes, path + "." + name, field));
        } else if (value.isArray()) {
            for (JsonNode entry : value) {
                pathOfEntry(path, value, entry).ifPresent(named -> add(hashes, named, entry));
                if (entry.isObject() || SharedLists.includes(path)) {
                    JsonNode whole = SharedLists.includes(path) ? SharedLists.identity(entry) : entry;
                    hashes.add(hash(path + "[]=" + canonical(whole)));
                }
            }
        }
    }

    private static String hash(String text) {
        UUID digest = UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8));
        byte[] bytes = ByteBuffer.allocate(Long.BYTES)
                .putLong(digest.getMostSignificantBits())
                .array();
        return Base64.getEncoder().encodeToString(bytes).substring(0, LENGTH);
    }
}
