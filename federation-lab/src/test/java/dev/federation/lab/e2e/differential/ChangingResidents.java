package dev.federation.lab.e2e.differential;

import static dev.federation.lab.e2e.differential.Documents.nameOf;
import static dev.federation.lab.e2e.differential.Documents.object;
import static dev.federation.lab.e2e.differential.Vocabulary.NODES;
import static dev.federation.lab.e2e.differential.Vocabulary.POD_LABELS;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The bound pods, which come, are relabelled or resized, finish, start to terminate, and go. */
final class ChangingResidents {
    private static final int CROWD = 40;

    private final Dice dice;
    private final KubeApi kube;
    private final RandomPods pods;
    private final List<JsonNode> present = new ArrayList<>();
    private int created;

    ChangingResidents(Dice dice, KubeApi kube) {
        this.dice = dice;
        this.kube = kube;
        pods = new RandomPods(dice);
    }

    void change() {
        for (JsonNode pod : List.copyOf(present)) {
            if (dice.chance(25)) {
                kube.delete(KubeApi.podsBeside(pod), nameOf(pod));
                present.remove(pod);
            }
        }
        while (present.size() < CROWD) {
            ObjectNode pod = pods.resident("resident-" + created++, dice.oneOf(NODES));
            if (present.stream().noneMatch(other -> sharesAPort(pod, other))
                    && kube.refusal(pod, false).isEmpty()) {
                present.add(pod);
            }
        }
        present.forEach(this::age);
    }

    /** No kubelet runs two such pods. When one of them goes, kube-scheduler takes the port for free. */
    private static boolean sharesAPort(JsonNode pod, JsonNode other) {
        return pod.at("/spec/nodeName").equals(other.at("/spec/nodeName"))
                && !Collections.disjoint(hostPorts(pod), hostPorts(other));
    }

    private static List<String> hostPorts(JsonNode pod) {
        return pod.findParents("containerPort").stream()
                .filter(port -> port.has("hostPort") || pod.path("spec").has("hostNetwork"))
                .map(port ->
                        port.path("hostPort").asInt(port.path("containerPort").asInt()) + "/"
                                + port.path("protocol").asString("TCP"))
                .toList();
    }

    private void age(JsonNode pod) {
        String path = KubeApi.podsBeside(pod) + "/" + nameOf(pod);
        if (dice.chance(8)) {
            kube.patch(path, object("metadata", object("labels", new RandomLabels(dice).oneLabel(POD_LABELS))));
        } else if (dice.chance(5)) {
            kube.patch(path + "/status", object("status", resizing()));
        } else if (dice.chance(4)) {

            kube.terminate(path);
        } else if (dice.chance(4)) {
            kube.patch(path + "/status", object("status", object("phase", dice.oneOf("Succeeded", "Failed"))));
        }
    }

    /** The status of a pod whose first container has other resources than its spec asks for. */
    private ObjectNode resizing() {
        ObjectNode container = object(
                "name",
                "c1",
                "image",
                "app",
                "resources",
                object("requests", cpu()),
                "allocatedResources",
                dice.maybe(50, cpu()));
        ObjectNode pending =
                object("type", "PodResizePending", "status", "True", "reason", dice.oneOf("Deferred", "Infeasible"));
        return object("containerStatuses", List.of(container), "conditions", dice.maybe(50, List.of(pending)));
    }

    private ObjectNode cpu() {
        return object("cpu", dice.oneOf("100m", "1", "2"));
    }
}
