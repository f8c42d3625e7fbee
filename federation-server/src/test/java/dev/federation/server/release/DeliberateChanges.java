package dev.federation.server.release;

import dev.federation.api.json.Json;
import dev.federation.server.release.scene.Scene;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Where today's server is meant to treat a release's workloads differently. The changelog tells users of each. */
final class DeliberateChanges {
    private DeliberateChanges() {}

    /** Release 0.1.0 counted the pods of finished Pods and Jobs as replicas. */
    static JsonNode applyTo(Release release, JsonNode reply) {
        JsonNode expected = reply.deepCopy();
        if (release.version().equals("0.1.0") && expected.has("placements")) {
            subtractFinishedPods(expected);
            expected.get("placements").forEach(DeliberateChanges::subtractFinishedPods);
        }
        if (release.version().equals("0.1.0") && expected.at("/items/0").has("usage")) {
            countAllPods((ArrayNode) expected.get("items"));
        }
        return expected;
    }

    /**
     * Release 0.1.0 left CronJobs out of a namespace's usage, and bound pods that no workload wants. Its record has
     * three more pods in the first namespace, and a snapshot with a sample pod in the namespace {@code namespace}.
     */
    private static void countAllPods(ArrayNode namespaces) {
        ObjectNode usage = (ObjectNode) namespaces.at("/0/usage");
        usage.put("pods", Integer.toString(usage.get("pods").asInt() + 3));
        namespaces.insert(2, Json.MAPPER.readTree("""
                {"name": "namespace", "quota": {}, "weight": 1, "usage": {"key": "2"}, "waiting": 0}"""));
    }

    /** Release 0.1.0 kept a chart's pre-delete hook in the revision, and ran it. Sent again, the chart sheds it. */
    static boolean shedsAHook(Release release, String path) {
        return release.version().equals("0.1.0") && path.equals(Scene.WORKLOADS + "chart");
    }

    private static void subtractFinishedPods(JsonNode owner) {
        long finished = owner.findValues("pods").stream()
                .flatMap(JsonNode::valueStream)
                .filter(pod -> pod.has("exitCode"))
                .count();
        ((ObjectNode) owner).put("replicas", owner.get("replicas").asInt() - (int) finished);
    }
}
