package dev.federation.server.store.migration;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/**
 * Rebuilds a workload of release 0.1.0 in format 1, with a phase for each revision and attempt and one record of runs.
 * Each part keeps its JSON object and has its fields moved, so an unknown field is passed on for the reader to refuse.
 */
final class UnversionedWorkload {
    /** The release did not store where an inherited Job had run. A run with this cluster counts in every cluster. */
    private static final String UNKNOWN_CLUSTER = "";

    private final ObjectNode workload;
    private final ArrayNode specs;
    private final boolean ended;

    /** The number of the latest revision if it is a rerun, whose Pods and Jobs are new runs. Otherwise zero. */
    private final int rerun;

    private final Map<String, ObjectNode> runs = new TreeMap<>();

    private UnversionedWorkload(ObjectNode workload, ArrayNode specs) {
        this.workload = workload;
        this.specs = specs;
        ended = workload.hasNonNull("outcome");
        rerun = workload.at("/revision/afresh").asBoolean(false)
                ? workload.at("/revision/number").asInt()
                : 0;
    }

    /** Each revision's {@code content} must be an index into the specs by now. The workload is used up. */
    static ObjectNode convert(ObjectNode workload, ArrayNode specs) {
        return new UnversionedWorkload(workload, specs).convert();
    }

    private ObjectNode convert() {
        flatten(workload, "key");
        if (workload.get("answers") instanceof ObjectNode request) {
            flatten(request, "key");
        }
        rename(workload, "doubt", "hold");
        rename(workload, "waiting", "queue");
        convertRevisions();
        List<ObjectNode> attempts = new ArrayList<>();
        take(workload, "attempts").forEach(attempt -> attempts.add(attempt(attempt.asObject(), false)));
        take(workload, "abandoned").forEach(attempt -> attempts.add(attempt(attempt.asObject(), true)));
        take(workload, "prospects").forEach(prospect -> attempts.add(prospect(prospect.asObject())));
        attempts.sort(Comparator.comparingInt(attempt -> attempt.path("number").asInt()));
        workload.putArray("attempts").addAll(attempts);
        workload.putArray("runs").addAll(runs.values());
        return workload;
    }

    private void convertRevisions() {
        ObjectNode rollout = take(workload, "rollout").asObject();
        ArrayNode revisions = workload.putArray("revisions");
        if (take(rollout, "previous") instanceof ObjectNode previous) {
            revisions.add(revision(previous).put("phase", "ROLLING_OUT").set("permit", workload.objectNode()));
            workload.set("previous", previous.get("number")).set("lastGood", previous.get("number"));
        }
        ObjectNode target = revision(take(workload, "revision").asObject());
        ObjectNode permit = take(workload, "permit").asObject();
        boolean sent = take(permit, "granted").asBoolean(false);
        JsonNode halt = take(rollout, "halt");
        if (take(workload, "outcome") instanceof ObjectNode outcome) {
            outcome.remove("cancellation");
            target.put("phase", "ENDED").set("end", outcome.put("wasSent", sent));
        } else if (halt.isObject()) {
            target.put("phase", "HALTED").set("haltedBy", halt);
        } else {
            target.put("phase", sent ? "ROLLING_OUT" : "PENDING");
        }
        revisions.add(target.set("permit", permit(permit)));
        workload.set("target", target.get("number"));
        workload.setAll(rollout);
    }

    private ObjectNode revision(ObjectNode revision) {
        revision.putArray("runs").addAll(runKeys(revision));
        rename(revision, "content", "spec");
        rename(revision, "afresh", "fromScratch");
        flatten(revision, "inherited");
        take(revision, "finished")
                .forEach(status -> addRun(revision.path("number").asInt(), status, UNKNOWN_CLUSTER, 0));
        return revision;
    }

    /** The release ran a revision's check Jobs once, in the cluster that all its checks were asked about. */
    private static ObjectNode permit(ObjectNode permit) {
        ArrayNode jobs = permit.arrayNode();
        for (JsonNode item : permit.path("checks")) {
            ObjectNode check = item.asObject();
            flatten(check, "rule");
            check.put("type", constant(check.path("type"))).put("outcome", constant(check.path("outcome")));
            if (check.path("type").asString().equals("JOB")) {
                jobs.add(check.deepCopy());
            }
        }
        if (!jobs.isEmpty() && permit.get("asking") instanceof ObjectNode asking) {
            ObjectNode cluster = permit.putArray("clusters")
                    .addObject()
                    .set("cluster", asking.get("cluster"))
                    .set("checks", jobs);
            List<String> outcomes = jobs.valueStream()
                    .map(job -> job.path("outcome").asString())
                    .toList();
            if (outcomes.contains("PENDING") && !outcomes.contains("FAILED")) {
                cluster.set("deadline", asking.get("deadline"));
            }
        }
        return permit;
    }

    private ObjectNode prospect(ObjectNode prospect) {
        ObjectNode attempt = attempt(take(prospect, "attempt").asObject(), false);
        attempt.withObjectProperty("phase").set("deadline", take(prospect, "until"));
        if (take(prospect, "lacking") instanceof StringNode lacking) {
            attempt.withObjectProperty("observed").set("waitingFor", lacking);
        }
        return attempt.setAll(prospect);
    }

    private ObjectNode attempt(ObjectNode attempt, boolean abandoned) {
        rename(attempt, "sighting", "observed");
        ObjectNode order = attempt.withObjectProperty("order");
        String goal = take(order, "goal").asString();
        attempt.set("phase", phase(attempt, goal, abandoned));
        order(order);
        addReplacedRuns(attempt);
        // An attempt that is removed before the workload has ended makes way for one that runs its Jobs again.
        if (goal.equals("RUN") || goal.equals("WITHDRAW") || (ended && !abandoned)) {
            for (JsonNode status : attempt.at("/observed/runnables")) {
                if (order.path("runs")
                        .valueStream()
                        .anyMatch(key -> key.path("digest").equals(status.path("digest")))) {
                    addRun(
                            order.path("revision").asInt(),
                            status,
                            attempt.path("cluster").asString(),
                            attempt.path("number").asInt());
                }
            }
        }
        return attempt;
    }

    /**
     * The release forgot a Job of the previous revision when an update replaced it. It allowed that only once the Job
     * had finished, and kept no previous revision that had failed. So the Job succeeded, and going back must skip it.
     */
    private void addReplacedRuns(ObjectNode attempt) {
        JsonNode order = attempt.path("order");
        JsonNode previous = workload.path("revisions").path(0);
        if (!workload.has("previous") || order.path("revisedAt").asLong(0) == 0) {
            return;
        }
        for (JsonNode old : previous.path("runs")) {
            if (order.path("runs")
                    .valueStream()
                    .anyMatch(key -> key.path("ref").equals(old.path("ref"))
                            && !key.path("digest").equals(old.path("digest")))) {
                ObjectNode status = workload.objectNode()
                        .put("state", "SUCCEEDED")
                        .set("ref", old.get("ref"))
                        .set("digest", old.get("digest"));
                addRun(
                        previous.path("number").asInt(),
                        status,
                        attempt.path("cluster").asString(),
                        attempt.path("number").asInt());
            }
        }
    }

    private static ObjectNode phase(ObjectNode attempt, String goal, boolean abandoned) {
        JsonNode probation = take(attempt, "probation");
        String name = switch (goal) {
            case "HOLD" -> "HELD";
            case "RESERVE" -> "RESERVING";
            case "RELEASE" -> "RELEASING";
            case "RUN" -> probation.isObject() ? "STARTING" : "RUNNING";
            case "WITHDRAW" -> "WITHDRAWING";
            case "REMOVE" -> abandoned ? "ABANDONED" : "REMOVING";
            case "NONE" -> "GONE";
            default -> goal;
        };
        ObjectNode phase = attempt.objectNode().put("name", name);
        if (name.equals("STARTING")) {
            phase.put("applied", attempt.at("/observed/applied").asBoolean(false))
                    .set("deadline", probation.get("startBy"));
        } else if (name.equals("WITHDRAWING") || name.equals("REMOVING")) {
            phase.set("why", probation.get("failure"));
        }
        if (take(attempt, "departure") instanceof StringNode departure) {
            phase.put("eviction", constant(departure));
        }
        return phase;
    }

    /** The order had a whole copy of its revision, of which it needs the number, the spec and the inherited runs. */
    private void order(ObjectNode order) {
        JsonNode revision = take(order, "revision");
        int number = revision.path("number").asInt();
        Set<JsonNode> inherited = new HashSet<>();
        for (JsonNode status : revision.at("/inherited/finished")) {
            inherited.add(status.path("ref"));
            addRun(number, status, UNKNOWN_CLUSTER, 0);
        }
        for (ObjectNode key : runKeys(revision)) {
            order.withArrayProperty(inherited.contains(key.path("ref")) ? "skipped" : "runs")
                    .add(key);
        }
        order.put("revision", number).set("spec", revision.get("content"));
        flatten(order, "fitting");
        rename(order, "cut", "overrides");
        rename(order, "updated", "changed");
    }

    private List<ObjectNode> runKeys(JsonNode revision) {
        return specs.path(revision.path("content").asInt())
                .path("objects")
                .valueStream()
                .filter(object -> Set.of("v1 Pod", "batch/v1 Job")
                        .contains(object.at("/ref/apiVersion").asString() + " "
                                + object.at("/ref/kind").asString()))
                .map(object -> runKey(revision.path("number").asInt(), object))
                .toList();
    }

    /** For an object or its status, which both have a {@code ref} and a {@code digest}. */
    private ObjectNode runKey(int revision, JsonNode object) {
        return workload.objectNode()
                .put("generation", revision == rerun ? rerun : 0)
                .set("ref", object.get("ref"))
                .set("digest", object.get("digest"));
    }

    private void addRun(int revision, JsonNode status, String cluster, int attempt) {
        String state = status.path("state").asString();
        if (!state.equals("ABSENT")) {
            ObjectNode run = workload.objectNode()
                    .put("cluster", cluster)
                    .put("attempt", attempt)
                    .set("key", runKey(revision, status));
            runs.put(
                    run.get("key") + cluster,
                    state.equals("SUCCEEDED") || state.equals("FAILED") ? run.set("result", status) : run);
        }
    }

    private static String constant(JsonNode name) {
        return name.asString().toUpperCase(Locale.ROOT);
    }

    /** Removes the field, and returns its value or the missing node. */
    private static JsonNode take(ObjectNode from, String field) {
        JsonNode value = from.path(field);
        from.remove(field);
        return value;
    }

    private static void rename(ObjectNode object, String from, String to) {
        if (object.has(from)) {
            object.set(to, object.remove(from));
        }
    }

    /** Replaces the field with the fields of its value. */
    private static void flatten(ObjectNode object, String field) {
        object.setAll(take(object, field).asObject());
    }
}
