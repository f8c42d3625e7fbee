package dev.federation.api.model.projection;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.AffinityTerm;
import dev.federation.api.facts.PeerRules;
import dev.federation.api.facts.SpreadConstraint;
import dev.federation.api.json.Field;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Requirement;
import dev.federation.api.label.Selectors;
import dev.federation.api.text.Names;
import java.util.List;
import java.util.Map;

/** Reads and checks a pod's required affinity, anti-affinity and topology spread. Preferences rule out no node. */
final class PeerFields {
    private static final String REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";

    private final String namespace;
    private final Map<String, String> labels;

    /**
     * The pod's labels supply the values for {@code matchLabelKeys}. Pass no labels for a pod from an API server, which
     * has already merged those keys into the selectors.
     */
    PeerFields(String namespace, Map<String, String> labels) {
        this.namespace = namespace;
        this.labels = labels;
    }

    PeerRules read(Field spec) {
        List<SpreadConstraint> spread = spec.get("topologySpreadConstraints").items().stream()
                .filter(constraint -> oneOf(constraint.get("whenUnsatisfiable"), "", "DoNotSchedule", "ScheduleAnyway")
                        .equals("DoNotSchedule"))
                .map(this::constraint)
                .toList();
        return new PeerRules(terms(spec.get("affinity").get("podAffinity")), antiAffinity(spec), spread);
    }

    List<AffinityTerm> antiAffinity(Field spec) {
        return terms(spec.get("affinity").get("podAntiAffinity"));
    }

    private List<AffinityTerm> terms(Field affinity) {
        return affinity.get(REQUIRED).items().stream().map(this::term).toList();
    }

    private AffinityTerm term(Field term) {
        List<String> namespaces = term.get("namespaces").items().stream()
                .map(name -> name.checked(Names::dnsLabelProblem).text())
                .toList();
        Field namespaceSelector = term.get("namespaceSelector");
        return new AffinityTerm(
                pods(term),
                namespaces.isEmpty() && !namespaceSelector.present() ? List.of(namespace) : namespaces,
                namespaceSelector.present() ? Selectors.read(namespaceSelector) : LabelSelector.NOTHING,
                term.get("topologyKey").checked(Names::labelKeyProblem).text());
    }

    private SpreadConstraint constraint(Field constraint) {
        return new SpreadConstraint(
                pods(constraint),
                constraint.get("topologyKey").text(),
                positive(constraint.get("maxSkew"), 0),
                positive(constraint.get("minDomains"), 1),
                oneOf(constraint.get("nodeAffinityPolicy"), "Honor", "Honor", "Ignore")
                        .equals("Honor"),
                oneOf(constraint.get("nodeTaintsPolicy"), "Ignore", "Honor", "Ignore")
                        .equals("Honor"));
    }

    /** An absent selector selects no pod, and an empty one every pod. */
    private LabelSelector pods(Field rule) {
        if (!rule.get("labelSelector").present()) {
            return LabelSelector.NOTHING;
        }
        return Selectors.read(rule.get("labelSelector"))
                .and(ownValues(rule.get("matchLabelKeys"), Requirement.Operator.IN))
                .and(ownValues(rule.get("mismatchLabelKeys"), Requirement.Operator.NOT_IN));
    }

    /** Ignores a key that is not among the pod's labels. */
    private LabelSelector ownValues(Field keys, Requirement.Operator operator) {
        return new LabelSelector(keys.items().stream()
                .map(Field::text)
                .filter(labels::containsKey)
                .map(key -> new Requirement(key, operator, List.of(requireNonNull(labels.get(key)))))
                .toList());
    }

    private static int positive(Field field, int fallback) {
        int value = field.integer(fallback);
        if (value < 1) {
            throw field.invalid("must be at least 1");
        }
        return value;
    }

    private static String oneOf(Field field, String fallback, String one, String other) {
        String value = field.text(fallback);
        if (!value.equals(one) && !value.equals(other)) {
            throw field.invalid("must be " + one + " or " + other);
        }
        return value;
    }
}
