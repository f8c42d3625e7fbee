package dev.federation.lab.e2e.differential;

import static dev.federation.lab.e2e.differential.Documents.object;
import static dev.federation.lab.e2e.differential.Vocabulary.NODES;
import static dev.federation.lab.e2e.differential.Vocabulary.NODE_LABELS;

import dev.federation.lab.e2e.differential.Vocabulary.Label;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** Labels, and the selectors that ask for them. */
record RandomLabels(Dice dice) {
    /** Each label is there with this chance. */
    ObjectNode labels(List<Label> known, int percent) {
        ObjectNode labels = object();
        for (Label label : known) {
            if (dice.chance(percent)) {
                labels.put(label.key(), dice.oneOf(label.values()));
            }
        }
        return labels;
    }

    ObjectNode oneLabel(List<Label> known) {
        return labels(List.of(dice.oneOf(known)), 100);
    }

    /** Now and then an empty one. */
    ObjectNode selector(List<Label> known) {
        if (dice.chance(8)) {
            return object();
        }
        boolean plain = dice.chance(60);
        return object(
                "matchLabels",
                dice.maybe(plain ? 100 : 15, oneLabel(known)),
                "matchExpressions",
                plain ? null : dice.several(2, () -> expression(known)));
    }

    /** What a pod's required affinity or a volume's has. */
    ObjectNode nodeSelector() {
        return object("nodeSelectorTerms", dice.several(3, this::nodeTerm));
    }

    ObjectNode nodeTerm() {
        return object(
                "matchExpressions", dice.maybe(80, dice.several(3, this::nodeExpression)),
                "matchFields", dice.maybe(25, dice.several(2, this::nodeName)));
    }

    private ObjectNode nodeName() {
        return requirement("metadata.name", dice.oneOf("In", "NotIn"), List.of(dice.oneOf(NODES)));
    }

    private ObjectNode nodeExpression() {
        return dice.chance(25)
                ? requirement("cores", dice.oneOf("Gt", "Lt"), List.of(dice.oneOf("4", "5", "8", "16", "08", "few")))
                : expression(NODE_LABELS);
    }

    private ObjectNode expression(List<Label> known) {
        Label label = dice.oneOf(known);
        String operator = dice.oneOf("In", "In", "NotIn", "NotIn", "Exists", "DoesNotExist");
        return requirement(label.key(), operator, operator.endsWith("In") ? dice.someOf(2, label.values()) : null);
    }

    private static ObjectNode requirement(String key, String operator, List<String> values) {
        return object("key", key, "operator", operator, "values", values);
    }
}
