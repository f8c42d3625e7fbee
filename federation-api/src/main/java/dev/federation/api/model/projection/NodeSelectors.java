package dev.federation.api.model.projection;

import dev.federation.api.facts.NodeSelector;
import dev.federation.api.json.Field;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Requirement;
import dev.federation.api.label.Selectors;
import dev.federation.api.text.Names;
import java.util.List;
import java.util.Set;

/** Reads the terms that select nodes, for a pod or for a volume. */
final class NodeSelectors {
    private NodeSelectors() {}

    /** Reads an object with {@code nodeSelectorTerms}, which may be absent. */
    static List<NodeSelector.Term> terms(Field required) {
        Field terms = required.get("nodeSelectorTerms");
        if (required.present() && terms.items().isEmpty()) {
            throw terms.invalid("needs at least one term");
        }
        return terms.items().stream().map(NodeSelectors::term).toList();
    }

    private static NodeSelector.Term term(Field term) {
        List<Requirement> labels = term.get("matchExpressions").items().stream()
                .map(Selectors::readRequirement)
                .toList();
        List<Requirement> names = term.get("matchFields").items().stream()
                .map(NodeSelectors::nameRequirement)
                .toList();
        return new NodeSelector.Term(new LabelSelector(labels), names);
    }

    private static Requirement nameRequirement(Field expression) {
        Field key = expression.get("key");
        if (!key.text().equals("metadata.name")) {
            throw key.invalid("must be metadata.name");
        }
        Field operator = expression.get("operator");
        if (!Set.of("In", "NotIn").contains(operator.text())) {
            throw operator.invalid("must be In or NotIn");
        }
        List<Field> values = expression.get("values").items();
        if (values.size() != 1) {
            throw expression.get("values").invalid("must hold exactly one node name");
        }
        return new Requirement(
                key.text(),
                operator.text().equals("In") ? Requirement.Operator.IN : Requirement.Operator.NOT_IN,
                List.of(values.get(0).checked(Names::dnsSubdomainProblem).text()));
    }
}
