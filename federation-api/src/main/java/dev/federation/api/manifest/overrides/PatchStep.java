package dev.federation.api.manifest.overrides;

import dev.federation.api.json.Field;
import dev.federation.api.json.InvalidField;
import dev.federation.api.text.Excerpt;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/**
 * One operation of an override, on one of the override's targets.
 *
 * @param override the override's index in the Placement
 * @param written the operation as its author wrote it
 * @param operation the operation as it is applied, with unique names filled in
 */
record PatchStep(int override, PatchTarget target, Field written, JsonNode operation) {
    private static final Pattern WELL_FORMED = Pattern.compile("[\\w./~-]*");
    private static final int LONGEST_PATH_SHOWN = 200;

    /** An error that names this step as the cause, and lists the other overrides that patch the same target. */
    InvalidField asCauseOf(String problem, List<PatchStep> steps) {
        String path = operation.path("path").stringValue();
        // A malformed path in a Secret may hold a misplaced value, so it is not quoted.
        String shown = target.ref().groupKind().equals("Secret")
                        && !WELL_FORMED.matcher(path).matches()
                ? "at a malformed path"
                : Excerpt.of(path.isEmpty() ? "\"\"" : path, LONGEST_PATH_SHOWN);
        String others = steps.stream()
                .filter(step -> step.override != override && step.target.ref().equals(target.ref()))
                .map(step -> "overrides[" + step.override + "]")
                .distinct()
                .collect(Collectors.joining(", "));
        return written.invalid(operation.path("op").stringValue() + " " + shown + " on " + target.written()
                + (others.isEmpty() ? "" : ", together with " + Excerpt.of(others, LONGEST_PATH_SHOWN)) + ": "
                + problem);
    }
}
