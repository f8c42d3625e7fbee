package dev.federation.api.manifest.overrides;

import io.fabric8.zjsonpatch.JsonPatch;
import io.fabric8.zjsonpatch.JsonPatchException;
import java.util.Set;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Applies one operation of a JSON Patch (RFC 6902). Unlike the library's messages, ours never quote a value. */
final class JsonPatchApplier {
    private JsonPatchApplier() {}

    /** Returns a changed copy, or throws {@link IllegalArgumentException}. The operation must have been checked. */
    static ObjectNode apply(JsonNode operation, ObjectNode document) {
        String op = operation.path("op").stringValue();
        String path = operation.path("path").stringValue();
        // Check these paths first: the library would remove the element "-" of a list, and would move a list element
        // into the one after it.
        if (Set.of("remove", "replace", "test").contains(op)
                && document.at(path).isMissingNode()) {
            throw new IllegalArgumentException("nothing is at that path");
        }
        ObjectNode given = document.objectNode().setAll((ObjectNode) operation).put("path", forLibrary(path));
        if (operation.has("from")) {
            String from = operation.path("from").stringValue();
            if (document.at(from).isMissingNode()) {
                throw new IllegalArgumentException("nothing is at the path in from");
            }
            if (op.equals("move") && path.startsWith(from + "/")) {
                throw new IllegalArgumentException("a value cannot move into itself");
            }
            given.put("from", forLibrary(from));
        }
        JsonNode patched;
        try {
            patched = JsonPatch.apply(document.arrayNode().add(given), document);
        } catch (JsonPatchException | IllegalStateException | NumberFormatException quoting) {
            throw new IllegalArgumentException(whyNot(op, JsonPointer.compile(path), document));
        }
        if (patched instanceof ObjectNode object) {
            return object;
        }
        throw new IllegalArgumentException("the document must stay an object");
    }

    private static String whyNot(String op, JsonPointer path, ObjectNode document) {
        if (op.equals("test")) {
            return "another value is at that path";
        }
        if (path.matches()) {
            return "the whole document cannot be removed";
        }
        return document.at(path.head()).isArray()
                ? "the list has no such position"
                : "no object or list is there to hold it; add that first";
    }

    /** The library unescapes the last segment of a pointer twice, so that segment is escaped once more. */
    private static String forLibrary(String pointer) {
        int last = pointer.lastIndexOf('/') + 1;
        return pointer.substring(0, last) + pointer.substring(last).replace("~0", "~00");
    }
}
