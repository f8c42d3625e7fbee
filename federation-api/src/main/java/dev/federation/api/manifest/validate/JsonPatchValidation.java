package dev.federation.api.manifest.validate;

import dev.federation.api.json.Field;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Validates one operation of a JSON Patch (RFC 6902). No message quotes a value, which may be a Secret's. */
final class JsonPatchValidation {
    private static final int LONGEST_PATH = 1000;
    private static final Set<String> MEMBERS = Set.of("op", "path", "value", "from");
    private static final Pattern LONE_TILDE = Pattern.compile("~(?![01])");

    private JsonPatchValidation() {}

    /** Checks the operation's form. Whether its paths exist shows only when it is applied. */
    static void check(Field operation) {
        operation.entries().forEach((name, member) -> {
            if (!MEMBERS.contains(name)) {
                // In flow style, an unquoted value's text after a comma becomes a key, so do not quote the key.
                throw member.invalidKey("has a field other than op, path, value and from");
            }
        });
        String op = operation.get("op").text();
        String needed = switch (op) {
            case "add", "replace", "test" -> "value";
            case "move", "copy" -> "from";
            case "remove" -> "";
            default -> throw operation.get("op").invalid("must be add, remove, replace, move, copy or test");
        };
        for (String member : List.of("value", "from")) {
            if (operation.node().has(member) != member.equals(needed)) {
                throw operation.get(member).invalid(member.equals(needed) ? "is required" : "does not go with " + op);
            }
        }
        operation.get("path").checked(JsonPatchValidation::pointerProblem).text();
        if (needed.equals("from")) {
            operation.get("from").checked(JsonPatchValidation::pointerProblem).text();
        }
    }

    private static Optional<String> pointerProblem(String pointer) {
        if (pointer.length() > LONGEST_PATH) {
            return Optional.of("is longer than " + LONGEST_PATH + " characters");
        }
        return (pointer.isEmpty() || pointer.startsWith("/"))
                        && !LONE_TILDE.matcher(pointer).find()
                ? Optional.empty()
                : Optional.of("must be a JSON Pointer such as /spec/replicas, with ~1 for a / in a key and ~0 for a ~");
    }
}
