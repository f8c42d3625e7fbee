package dev.federation.lab.e2e.differential;

import static dev.federation.lab.e2e.differential.Documents.object;
import static dev.federation.lab.e2e.differential.Vocabulary.CLAIMS;
import static dev.federation.lab.e2e.differential.Vocabulary.EFFECTS;
import static dev.federation.lab.e2e.differential.Vocabulary.NAMESPACES;
import static dev.federation.lab.e2e.differential.Vocabulary.NODE_LABELS;
import static dev.federation.lab.e2e.differential.Vocabulary.POD_LABELS;
import static dev.federation.lab.e2e.differential.Vocabulary.PREFERRED;
import static dev.federation.lab.e2e.differential.Vocabulary.PRIORITY_CLASSES;
import static dev.federation.lab.e2e.differential.Vocabulary.REQUIRED;
import static dev.federation.lab.e2e.differential.Vocabulary.RUNTIME_CLASSES;
import static dev.federation.lab.e2e.differential.Vocabulary.TAINTS;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Pods with a few rules each, of any kind. Nothing keeps two rules from contradicting each other. */
final class RandomPods {
    private static final List<Integer> PORTS = List.of(80, 443, 8080);

    private final Dice dice;
    private final RandomLabels labels;
    private final RandomPeerRules peers;
    private final RandomResources resources;

    RandomPods(Dice dice) {
        this.dice = dice;
        labels = new RandomLabels(dice);
        peers = new RandomPeerRules(dice, labels);
        resources = new RandomResources(dice);
    }

    /** One to ask about. */
    ObjectNode probe(String name) {
        ObjectNode pod = pod(name, dice.between(3, RandomResources.LAST_STEP), 18);
        ObjectNode spec = pod.withObjectProperty("spec");
        JsonNode own = pod.at("/metadata/labels");
        spec.setAll(object(
                "nodeSelector", dice.maybe(12, labels.oneLabel(NODE_LABELS)),
                "tolerations", dice.maybe(55, dice.several(4, this::toleration)),
                "topologySpreadConstraints", dice.maybe(25, peers.spread(own)),
                "priorityClassName", dice.maybe(20, dice.oneOf(PRIORITY_CLASSES)),
                "activeDeadlineSeconds", dice.maybe(20, 600)));
        spec.withObjectProperty("affinity")
                .setAll(object(
                        "nodeAffinity", dice.maybe(25, nodeAffinity()),
                        "podAffinity", dice.maybe(18, peers.affinity(own))));
        return pod;
    }

    /** One that is bound from the start, whether or not it fits. */
    ObjectNode resident(String name, String node) {
        ObjectNode pod = pod(name, dice.between(2, 8), 10);
        pod.withObjectProperty("spec").put("nodeName", node);
        return pod;
    }

    ObjectNode toleration() {
        boolean exists = dice.chance(65);
        return object(
                "key",
                dice.maybe(exists ? 75 : 100, dice.oneOf(TAINTS)),
                "operator",
                exists ? "Exists" : dice.oneOf(null, "Equal"),
                "value",
                exists ? null : dice.oneOf(null, "yes", "no"),
                "effect",
                dice.maybe(50, dice.oneOf(EFFECTS)));
    }

    private ObjectNode pod(String name, int largest, int antiAffinityPercent) {
        ObjectNode own = labels.labels(POD_LABELS, 75);
        boolean hostNetwork = dice.chance(6);
        AtomicInteger serial = new AtomicInteger();
        Supplier<ObjectNode> container = () -> object(
                "name",
                "c" + serial.incrementAndGet(),
                "image",
                "app",
                "resources",
                dice.maybe(88, resources.ofContainer(largest)),
                "ports",
                dice.maybe(hostNetwork ? 70 : 16, dice.several(2, () -> port(hostNetwork))));
        Supplier<ObjectNode> init = () -> container.get().setAll(object("restartPolicy", dice.maybe(50, "Always")));
        ObjectNode spec = object(
                "containers", dice.several(3, container),
                "initContainers", dice.maybe(25, dice.several(3, init)),
                "resources", dice.maybe(12, resources.ofPod()),
                "hostNetwork", hostNetwork ? true : null,
                "runtimeClassName", dice.maybe(12, dice.oneOf(RUNTIME_CLASSES)),
                "volumes", dice.maybe(20, dice.several(3, () -> volume("v" + serial.incrementAndGet()))),
                "affinity", object("podAntiAffinity", dice.maybe(antiAffinityPercent, peers.affinity(own))));
        return object(
                "apiVersion",
                "v1",
                "kind",
                "Pod",
                "metadata",
                object("name", name, "namespace", dice.oneOf(NAMESPACES), "labels", own),
                "spec",
                spec);
    }

    private ObjectNode port(boolean hostNetwork) {
        int port = dice.oneOf(PORTS);
        return object(
                "containerPort", dice.chance(hostNetwork ? 95 : 50) ? port : 9000,
                "hostPort", dice.maybe(hostNetwork ? 40 : 85, port),
                "protocol", dice.oneOf(null, null, "TCP", "UDP", "SCTP"),
                "hostIP", dice.maybe(40, dice.oneOf("0.0.0.0", "127.0.0.1", "127.0.0.2", "::")));
    }

    private ObjectNode volume(String name) {
        return object("name", name, "persistentVolumeClaim", object("claimName", dice.oneOf(CLAIMS)));
    }

    private ObjectNode nodeAffinity() {
        return object(
                REQUIRED, dice.maybe(90, labels.nodeSelector()),
                PREFERRED, dice.maybe(15, List.of(object("weight", 10, "preference", labels.nodeTerm()))));
    }
}
