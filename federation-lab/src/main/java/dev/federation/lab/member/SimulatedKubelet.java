package dev.federation.lab.member;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Pretends to run bound pods. A pod that finishes does so after the run time. Its exit code is that of an {@code exit
 * N} in its first container's command, or else 0. A pod with {@code never ready} in that command runs, but does not
 * become ready.
 */
final class SimulatedKubelet {
    private static final Pattern EXIT = Pattern.compile("\\bexit (\\d{1,3})\\b");
    private static final int TERMINATED = 143;

    private final SimulatedStore store;
    private final Duration runTime;

    SimulatedKubelet(SimulatedStore store, Duration runTime) {
        this.store = store;
        this.runTime = runTime;
    }

    void changed(SimulatedStore.Change change) {
        if (change.is("Pod")
                && !change.gone()
                && !ObjectTrees.node(change.object()).isEmpty()) {
            store.after(Duration.ZERO, () -> unfinished(change.object()).ifPresent(this::tend));
        }
    }

    private void tend(ObjectNode pod) {
        if (ObjectTrees.terminating(pod)) {
            end(pod, TERMINATED);
        } else if (ObjectTrees.phase(pod).equals("Pending")) {
            report(pod, "Running", Map.of("running", Map.of("startedAt", store.now())));
            if (!pod.at("/spec/restartPolicy").asString("Always").equals("Always")) {
                store.after(runTime, () -> unfinished(pod).ifPresent(running -> end(running, exitCode(running))));
            }
        }
    }

    private Optional<ObjectNode> unfinished(ObjectNode pod) {
        return store.current(pod).filter(current -> !ObjectTrees.finished(current));
    }

    private void end(ObjectNode pod, int exitCode) {
        String reason = exitCode == 0 ? "Completed" : "Error";
        Map<String, ?> state =
                Map.of("terminated", Map.of("exitCode", exitCode, "reason", reason, "finishedAt", store.now()));
        report(pod, exitCode == 0 ? "Succeeded" : "Failed", state);
    }

    private void report(ObjectNode pod, String phase, Map<String, ?> state) {
        boolean ready = phase.equals("Running")
                && pod.at("/spec/readinessGates").isEmpty()
                && !command(pod).contains("never ready");
        List<?> containers = pod.at("/spec/containers")
                .valueStream()
                .map(container -> Map.of("name", container.path("name"), "ready", ready, "state", state))
                .toList();
        List<?> conditions = List.of(
                Map.of("type", "PodScheduled", "status", "True", "lastTransitionTime", store.now()),
                Map.of("type", "Ready", "status", ready ? "True" : "False"));
        store.setStatus(pod, Map.of("phase", phase, "conditions", conditions, "containerStatuses", containers));
    }

    private static int exitCode(ObjectNode pod) {
        return EXIT.matcher(command(pod))
                .results()
                .mapToInt(exit -> Integer.parseInt(exit.group(1)))
                .findFirst()
                .orElse(0);
    }

    private static String command(ObjectNode pod) {
        JsonNode container = pod.at("/spec/containers/0");
        return container.path("command") + " " + container.path("args");
    }
}
