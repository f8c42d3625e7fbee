package dev.federation.lab.e2e.differential;

import static dev.federation.lab.e2e.differential.Documents.labelled;
import static dev.federation.lab.e2e.differential.Documents.named;
import static dev.federation.lab.e2e.differential.Documents.object;
import static dev.federation.lab.e2e.differential.Vocabulary.EFFECTS;
import static dev.federation.lab.e2e.differential.Vocabulary.GPU;
import static dev.federation.lab.e2e.differential.Vocabulary.HOST;
import static dev.federation.lab.e2e.differential.Vocabulary.HUGE_PAGES;
import static dev.federation.lab.e2e.differential.Vocabulary.NODES;
import static dev.federation.lab.e2e.differential.Vocabulary.NODE_LABELS;
import static dev.federation.lab.e2e.differential.Vocabulary.OLD_ZONE;
import static dev.federation.lab.e2e.differential.Vocabulary.TAINTS;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.node.ObjectNode;

/** Nodes that come, change and go. The pods of one that goes stay, and count again when it is back. */
final class ChangingNodes {
    private static final String PATH = "/api/v1/nodes";

    private final Dice dice;
    private final KubeApi kube;
    private final Set<String> present = new HashSet<>();

    ChangingNodes(Dice dice, KubeApi kube) {
        this.dice = dice;
        this.kube = kube;
    }

    void change() {
        for (String name : NODES) {
            if (!present.contains(name)) {
                if (dice.chance(75)) {
                    kube.create(PATH, node(name));
                    present.add(name);
                }
            } else if (dice.chance(12)) {
                kube.delete(PATH, name);
                present.remove(name);
            } else if (dice.chance(40)) {
                ObjectNode node = node(name);
                kube.update(PATH + "/" + name, node);
                kube.update(PATH + "/" + name + "/status", node);
            }
        }
    }

    private ObjectNode node(String name) {
        ObjectNode labels = new RandomLabels(dice).labels(NODE_LABELS, dice.chance(12) ? 30 : 92);
        labels.setAll(object(HOST, dice.maybe(95, name), OLD_ZONE, dice.maybe(15, dice.oneOf("a", "b"))));
        ObjectNode allocatable = object(
                "cpu",
                dice.oneOf("1", "2", "3500m", "4", "8"),
                "memory",
                dice.oneOf("1Gi", "2Gi", "4Gi", "8G", "16Gi"),
                "ephemeral-storage",
                dice.maybe(85, dice.oneOf("1Gi", "10Gi")),
                "pods",
                dice.oneOf("3", "5", "110", "110", "110"),
                GPU,
                dice.maybe(50, dice.oneOf("0", "1", "2", "4")),
                HUGE_PAGES,
                dice.maybe(50, dice.oneOf("64Mi", "128Mi", "1Gi")));
        List<ObjectNode> taints = dice.someOf(2, TAINTS).stream()
                .map(key -> object("key", key, "value", dice.oneOf(null, "yes", "no"), "effect", dice.oneOf(EFFECTS)))
                .toList();
        return labelled(
                named(
                        name,
                        "spec",
                        object("taints", dice.maybe(35, taints), "unschedulable", dice.chance(10)),
                        "status",
                        object("allocatable", allocatable, "capacity", allocatable)),
                labels);
    }
}
