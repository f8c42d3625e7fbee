package dev.federation.server.release;

import dev.federation.api.json.Json;
import java.util.List;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Compares a release's row with what the migration made of it. Every intended difference is listed here. */
final class MigrationLosses {

    /** Defaults are left out, but for the two fields in which zero or false differs from null. */
    private static final Pattern DEFAULT_LEFT_OUT =
            Pattern.compile(".*(?<!/exitCode|/failover) was (false|0|\\[]|\\{}) and is missing");

    /** These came from methods of the domain's records, and were never read. */
    private static final Pattern NEVER_READ =
            Pattern.compile(".*/(namespace|cancellation) was (true|false) and is missing");

    /** An order had a copy of its revision, and these fields were read only from the original. */
    private static final Pattern ORDERS_COPY =
            Pattern.compile(".*/order/revision/(afresh|request|inherited/claimsIn) was .* and is missing");

    private MigrationLosses() {}

    static List<String> inState(String released, String migrated) {
        JsonNode before = Json.MAPPER.readTree(released);
        JsonNode after = Json.MAPPER.readTree(migrated);
        if (before.has("version")) {
            return between(before, after);
        }
        // An attempt that was removed kept its start deadline, which was never read again.
        before.findParents("probation").stream()
                .filter(attempt -> attempt.at("/order/goal").asString().equals("NONE")
                        || (attempt.at("/order/goal").asString().equals("REMOVE")
                                && attempt.at("/probation/failure").isMissingNode()))
                .forEach(attempt -> attempt.asObject().remove("probation"));
        List<JsonNode> specs =
                before.findValues("content").stream().filter(JsonNode::isObject).toList();
        return between(
                withSpecs(before, specs),
                withSpecs(
                        ReleasedShape.of(after.get("workload")),
                        after.get("specs")
                                .valueStream()
                                .map(MigrationLosses::withReleasedNames)
                                .toList()));
    }

    static List<String> inContent(String released, String migrated) {
        JsonNode before = Json.MAPPER.readTree(released);
        JsonNode after = Json.MAPPER.readTree(migrated);
        return between(before, before.has("version") ? after : withReleasedNames(after.get("spec")));
    }

    private static List<String> between(JsonNode before, JsonNode after) {
        return Losses.between(before, after).stream()
                .filter(loss -> !DEFAULT_LEFT_OUT.matcher(loss).matches()
                        && !NEVER_READ.matcher(loss).matches()
                        && !ORDERS_COPY.matcher(loss).matches())
                .toList();
    }

    /** Puts each spec in the place of its index. */
    private static JsonNode withSpecs(JsonNode workload, List<JsonNode> specs) {
        for (JsonNode revision : workload.findParents("content")) {
            if (revision.get("content").isInt()) {
                revision.asObject()
                        .set("content", specs.get(revision.get("content").intValue()));
            }
        }
        return workload;
    }

    private static JsonNode withReleasedNames(JsonNode spec) {
        spec.findParents("object").forEach(podSet -> podSet.asObject().set("name", podSet.get("object")));
        return spec;
    }
}
