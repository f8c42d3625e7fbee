package dev.federation.lab.member;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Scales and rolls Deployments within their strategy and progress deadline. There are no ReplicaSets: a Deployment owns
 * its pods directly.
 */
final class SimulatedDeployments {
    private static final String COMPLETE = "NewReplicaSetAvailable";
    private static final String TIMED_OUT = "ProgressDeadlineExceeded";

    private final SimulatedStore store;
    private final Consumer<ObjectNode> wake;

    SimulatedDeployments(SimulatedStore store, Consumer<ObjectNode> wake) {
        this.store = store;
        this.wake = wake;
    }

    void reconcile(ObjectNode deployment) {
        boolean paused = deployment.at("/spec/paused").asBoolean(false);
        if (!paused) {
            roll(deployment);
        }
        List<ObjectNode> fresh = pods(deployment, true);
        List<ObjectNode> old = pods(deployment, false);
        int ready = ready(fresh) + ready(old);
        JsonNode before = deployment.path("status");
        String reason = before.at("/conditions/0/reason").asString("");
        boolean moved = paused
                || !before.path("updateRevision").asString("").equals(SimulatedControllers.templateHash(deployment))
                || fresh.size() > before.path("updatedReplicas").asInt(0)
                || old.size()
                        < before.path("replicas").asInt(0)
                                - before.path("updatedReplicas").asInt(0)
                || ready > before.path("readyReplicas").asInt(0);
        Map<String, Object> status = new HashMap<>(Map.of(
                "observedGeneration",
                deployment.at("/metadata/generation"),
                "updateRevision",
                SimulatedControllers.templateHash(deployment),
                "replicas",
                fresh.size() + old.size(),
                "updatedReplicas",
                fresh.size(),
                "readyReplicas",
                ready,
                "availableReplicas",
                ready));
        Duration deadline = Duration.ofSeconds(
                deployment.at("/spec/progressDeadlineSeconds").asInt(600));
        // Scaling a Deployment that is rolled out has no progress deadline.
        if (old.isEmpty()
                && (reason.equals(COMPLETE)
                        || ready == deployment.at("/spec/replicas").asInt(1))) {
            if (!reason.equals(COMPLETE)) {
                status.put("conditions", progressing(COMPLETE));
            }
        } else if (moved || reason.equals(COMPLETE)) {
            status.put("conditions", progressing("ReplicaSetUpdated"));
            if (!paused) {
                store.after(deadline, () -> wake.accept(deployment));
            }
        } else if (!reason.equals(TIMED_OUT) && hasPassed(deadline, before.at("/conditions/0/lastUpdateTime"))) {
            status.put("conditions", progressing(TIMED_OUT));
        }
        store.setStatus(deployment, status);
    }

    private void roll(ObjectNode deployment) {
        int wanted = deployment.at("/spec/replicas").asInt(1);
        pods(deployment, true).stream().skip(wanted).forEach(store::delete);
        List<ObjectNode> fresh = pods(deployment, true);
        List<ObjectNode> old = pods(deployment, false);
        JsonNode strategy = deployment.at("/spec/strategy");
        int missing = wanted - fresh.size();
        if (strategy.path("type").asString("").equals("Recreate")) {
            old.forEach(store::delete);
            if (!store.podsOf(deployment).stream().allMatch(pod -> SimulatedControllers.isCurrent(pod, deployment))) {
                missing = 0;
            }
        } else {
            int surge = (int) Math.ceil(share(strategy.at("/rollingUpdate/maxSurge"), wanted));
            int unavailable = (int) share(strategy.at("/rollingUpdate/maxUnavailable"), wanted);
            int least = wanted - (surge == 0 ? Math.max(1, unavailable) : unavailable);
            old.stream().skip(Math.max(0, least - ready(fresh))).forEach(store::delete);
            missing = Math.min(missing, wanted + surge - fresh.size() - old.size());
        }
        for (int i = 0; i < missing; i++) {
            store.create(SimulatedControllers.podOf(deployment));
        }
    }

    /** The Deployment's live pods of the present template, or of earlier ones. The pods to keep longest come first. */
    private List<ObjectNode> pods(ObjectNode deployment, boolean current) {
        return store.podsOf(deployment).stream()
                .filter(pod ->
                        !ObjectTrees.terminating(pod) && SimulatedControllers.isCurrent(pod, deployment) == current)
                .sorted(Comparator.comparing(pod ->
                        ObjectTrees.ready(pod) ? 0 : ObjectTrees.node(pod).isEmpty() ? 2 : 1))
                .toList();
    }

    private boolean hasPassed(Duration deadline, JsonNode since) {
        return !Instant.parse(store.now())
                .isBefore(Instant.parse(since.asString()).plus(deadline));
    }

    private List<?> progressing(String reason) {
        String status = reason.equals(TIMED_OUT) ? "False" : "True";
        return List.of(
                Map.of("type", "Progressing", "status", status, "reason", reason, "lastUpdateTime", store.now()));
    }

    /** A number of pods, or a percentage of the wanted ones. */
    private static double share(JsonNode amount, int wanted) {
        return amount.isNumber()
                ? amount.asInt()
                : Integer.parseInt(amount.stringValue("25%").replace("%", "")) * wanted / 100.0;
    }

    private static int ready(List<ObjectNode> pods) {
        return (int) pods.stream().filter(ObjectTrees::ready).count();
    }
}
