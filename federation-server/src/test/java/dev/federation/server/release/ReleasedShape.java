package dev.federation.server.release;

import dev.federation.api.json.Json;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Puts a migrated workload back into the JSON of release 0.1.0, so that the two can be compared value by value. */
final class ReleasedShape {
    private static final Map<String, String> GOALS = Map.of(
            "HELD",
            "HOLD",
            "RESERVING",
            "RESERVE",
            "RELEASING",
            "RELEASE",
            "STARTING",
            "RUN",
            "RUNNING",
            "RUN",
            "WITHDRAWING",
            "WITHDRAW",
            "REMOVING",
            "REMOVE",
            "ABANDONED",
            "REMOVE",
            "GONE",
            "NONE");

    private final JsonNode workload;

    private ReleasedShape(JsonNode workload) {
        this.workload = workload;
    }

    static JsonNode of(JsonNode workload) {
        return new ReleasedShape(workload).workload();
    }

    private JsonNode workload() {
        ObjectNode old = copy(workload, "hold", "doubt", "queue", "waiting").set("key", workload);
        if (workload.has("answers")) {
            old.set("answers", copy(workload.get("answers")).set("key", workload.get("answers")));
        }
        for (JsonNode revision : workload.path("revisions")) {
            ObjectNode shaped = copy(revision, "spec", "content", "fromScratch", "afresh");
            shaped.putObject("inherited")
                    .set("claimsIn", revision.get("claimsIn"))
                    .set("finished", inherited(revision.path("runs")));
            if (revision.get("number").equals(workload.get("target"))) {
                old.set("revision", shaped).set("outcome", revision.get("end")).set("permit", permit(revision));
                old.withObjectProperty("rollout").set("halt", revision.get("haltedBy"));
            } else if (revision.get("number").equals(workload.get("previous"))) {
                old.withObjectProperty("rollout").set("previous", shaped);
            }
        }
        old.putArray("attempts");
        for (JsonNode attempt : workload.path("attempts")) {
            String phase = attempt.at("/phase/name").asString();
            if (phase.equals("HELD") || phase.equals("RESERVING")) {
                old.withArrayProperty("prospects")
                        .addObject()
                        .set("attempt", attempt(attempt))
                        .set("until", attempt.at("/phase").get("deadline"))
                        .set("lacking", attempt.at("/observed").get("waitingFor"));
            } else {
                old.withArrayProperty(phase.equals("ABANDONED") || phase.equals("RELEASING") ? "abandoned" : "attempts")
                        .add(attempt(attempt));
            }
        }
        return old;
    }

    private static JsonNode permit(JsonNode revision) {
        ObjectNode permit = copy(revision.get("permit"));
        for (JsonNode check : permit.path("checks")) {
            ObjectNode rule =
                    copy(check).put("type", check.get("type").asString().toLowerCase(Locale.ROOT));
            check.asObject().put("outcome", capitalized(check.get("outcome"))).set("rule", rule);
        }
        String phase = revision.get("phase").asString();
        return permit.put(
                "granted",
                phase.equals("ENDED") ? revision.at("/end/wasSent").asBoolean(false) : !phase.equals("PENDING"));
    }

    private JsonNode attempt(JsonNode attempt) {
        JsonNode phase = attempt.get("phase");
        JsonNode order = attempt.get("order");
        ObjectNode old = copy(attempt, "observed", "sighting");
        ObjectNode oldOrder = copy(order, "changed", "updated")
                .put("goal", GOALS.get(phase.get("name").asString()));
        oldOrder.set("fitting", copy(order, "overrides", "cut"))
                .putObject("revision")
                .put("number", order.get("revision").asInt())
                .put("content", order.path("spec").asInt(0))
                .putObject("inherited")
                .set("finished", inherited(order.path("skipped")));
        if (phase.get("name").asString().equals("STARTING") || phase.has("why")) {
            old.set("probation", copy(phase, "deadline", "startBy", "why", "failure"));
        }
        if (phase.has("eviction")) {
            old.put("departure", capitalized(phase.get("eviction")));
        }
        return old.set("order", oldOrder);
    }

    private JsonNode inherited(JsonNode keys) {
        return Json.MAPPER
                .createArrayNode()
                .addAll(workload.path("runs")
                        .valueStream()
                        .filter(run -> run.get("cluster").asString().isEmpty()
                                && keys.valueStream().anyMatch(run.get("key")::equals))
                        .map(run -> run.get("result"))
                        .toList());
    }

    /** Each pair of names gives a field its old name too. An index of zero is not stored. */
    private static ObjectNode copy(JsonNode object, String... names) {
        ObjectNode copy = object.deepCopy().asObject();
        for (int i = 0; i < names.length; i += 2) {
            if (object.has(names[i])) {
                copy.set(names[i + 1], object.get(names[i]));
            } else if (names[i].equals("spec")) {
                copy.put(names[i + 1], 0);
            }
        }
        return copy;
    }

    private static String capitalized(JsonNode constant) {
        return constant.asString().charAt(0) + constant.asString().substring(1).toLowerCase(Locale.ROOT);
    }
}
