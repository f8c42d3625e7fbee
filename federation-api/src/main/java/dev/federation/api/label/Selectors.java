package dev.federation.api.label;

import dev.federation.api.json.Field;
import dev.federation.api.label.Requirement.Operator;
import dev.federation.api.text.Excerpt;
import dev.federation.api.text.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Reads and writes labels and selectors, in documents and in the syntax of {@code kubectl -l}. */
public final class Selectors {
    private Selectors() {}

    /**
     * Reads a text such as {@code env=prod,tier in (web,api),!canary}. A blank one selects everything.
     *
     * @throws IllegalArgumentException if it is no selector
     */
    public static LabelSelector parse(String text) {
        return SelectorSyntax.parse(text);
    }

    /** The inverse of {@link #parse}. The text is empty for a selector that matches everything. */
    public static String format(LabelSelector selector) {
        return selector.requirements().stream().map(SelectorSyntax::format).collect(Collectors.joining(","));
    }

    /** Reads {@code matchLabels} and {@code matchExpressions}. An absent field selects everything. */
    public static LabelSelector read(Field selector) {
        selector.only("matchLabels", "matchExpressions");
        List<Requirement> requirements = new ArrayList<>(
                LabelSelector.of(readLabels(selector.get("matchLabels"))).requirements());
        for (Field expression : selector.get("matchExpressions").items()) {
            Requirement requirement = readRequirement(expression.only("key", "operator", "values"));
            if (requirement.operator() == Operator.GT || requirement.operator() == Operator.LT) {
                throw expression.get("operator").invalid("Gt and Lt are for node affinity only");
            }
            requirements.add(requirement);
        }
        return new LabelSelector(requirements);
    }

    public static Map<String, String> readLabels(Field labels) {
        labels.entries().forEach((key, value) -> {
            Optional<String> problem = Names.labelKeyProblem(key);
            if (problem.isPresent()) {
                throw value.invalid("is no label key: " + problem.get());
            }
            value.checked(Names::labelValueProblem);
        });
        return labels.textMap();
    }

    /** Reads one entry of {@code matchExpressions}, with any of the operators that node affinity has. */
    public static Requirement readRequirement(Field expression) {
        String key = expression.get("key").checked(Names::labelKeyProblem).text();
        Operator operator = expression.get("operator").parsed(Selectors::operator);
        Field list = expression.get("values");
        List<String> values = list.items().stream()
                .map(value -> value.checked(Names::labelValueProblem).text(""))
                .toList();
        String needed = switch (operator) {
            case IN, NOT_IN -> values.isEmpty() ? "at least one value" : "";
            case EXISTS, DOES_NOT_EXIST -> values.isEmpty() ? "" : "no values";
            case GT, LT -> values.size() == 1 ? "" : "exactly one value";
        };
        if (!needed.isEmpty()) {
            throw list.invalid("the operator " + expression.get("operator").text() + " takes " + needed);
        }
        return new Requirement(key, operator, values);
    }

    private static Operator operator(String name) {
        return switch (name) {
            case "In" -> Operator.IN;
            case "NotIn" -> Operator.NOT_IN;
            case "Exists" -> Operator.EXISTS;
            case "DoesNotExist" -> Operator.DOES_NOT_EXIST;
            case "Gt" -> Operator.GT;
            case "Lt" -> Operator.LT;
            default ->
                throw new IllegalArgumentException(Excerpt.quoted(name)
                        + " is not In, NotIn, Exists or DoesNotExist (or, in node affinity, Gt or Lt)");
        };
    }
}
