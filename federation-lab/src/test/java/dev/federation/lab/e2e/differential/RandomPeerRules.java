package dev.federation.lab.e2e.differential;

import static dev.federation.lab.e2e.differential.Documents.object;
import static dev.federation.lab.e2e.differential.Vocabulary.HOST;
import static dev.federation.lab.e2e.differential.Vocabulary.NAMESPACES;
import static dev.federation.lab.e2e.differential.Vocabulary.NAMESPACE_LABELS;
import static dev.federation.lab.e2e.differential.Vocabulary.POD_LABELS;
import static dev.federation.lab.e2e.differential.Vocabulary.PREFERRED;
import static dev.federation.lab.e2e.differential.Vocabulary.REGION;
import static dev.federation.lab.e2e.differential.Vocabulary.REQUIRED;
import static dev.federation.lab.e2e.differential.Vocabulary.ZONE;

import dev.federation.lab.e2e.differential.Vocabulary.Label;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A pod's affinity, anti-affinity and topology spread. */
record RandomPeerRules(Dice dice, RandomLabels labels) {
    private static final List<String> TOPOLOGIES = List.of(HOST, HOST, ZONE, ZONE, REGION, "rack");
    private static final List<String> POD_KEYS =
            POD_LABELS.stream().map(Label::key).toList();

    /** Half the rules select the pod itself, by one of its own labels. */
    ObjectNode affinity(JsonNode own) {
        return object(
                REQUIRED, dice.maybe(90, dice.several(3, () -> term(own))),
                PREFERRED, dice.maybe(15, List.of(object("weight", 10, "podAffinityTerm", term(own)))));
    }

    List<ObjectNode> spread(JsonNode own) {
        return dice.several(3, () -> constraint(own));
    }

    private ObjectNode term(JsonNode own) {
        return object(
                "topologyKey", dice.oneOf(TOPOLOGIES),
                "labelSelector", dice.maybe(95, selector(own)),
                "namespaces", dice.maybe(25, dice.someOf(2, NAMESPACES)),
                "namespaceSelector", dice.maybe(25, labels.selector(NAMESPACE_LABELS)),
                "matchLabelKeys", dice.maybe(12, dice.someOf(1, POD_KEYS)),
                "mismatchLabelKeys", dice.maybe(12, dice.someOf(1, POD_KEYS)));
    }

    private ObjectNode constraint(JsonNode own) {
        boolean hard = dice.chance(88);
        return object(
                "topologyKey", dice.oneOf(TOPOLOGIES),
                "maxSkew", dice.chance(80) ? 1 : 2,
                "whenUnsatisfiable", hard ? "DoNotSchedule" : "ScheduleAnyway",
                "labelSelector", dice.maybe(95, selector(own)),
                "minDomains", dice.maybe(hard ? 30 : 3, dice.between(1, 5)),
                "nodeAffinityPolicy", dice.oneOf(null, "Honor", "Ignore"),
                "nodeTaintsPolicy", dice.oneOf(null, "Honor", "Ignore"),
                "matchLabelKeys", dice.maybe(20, dice.someOf(2, POD_KEYS)));
    }

    private ObjectNode selector(JsonNode own) {
        String key = dice.oneOf(POD_KEYS);
        return own.has(key) && dice.chance(50)
                ? object("matchLabels", object(key, own.get(key)))
                : labels.selector(POD_LABELS);
    }
}
