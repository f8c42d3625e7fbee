package dev.federation.api.rest;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Requirement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A label selector, as Kubernetes writes one. With no terms it selects everything.
 *
 * @param matchLabels labels that must all be there
 * @param matchExpressions requirements that must all hold
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record SelectorView(
        @Nullable Map<String, String> matchLabels, @Nullable List<Requirement> matchExpressions) {
    public static SelectorView of(LabelSelector selector) {
        Map<String, String> labels = new TreeMap<>();
        List<Requirement> expressions = new ArrayList<>();
        for (Requirement requirement : selector.requirements()) {
            if (requirement.operator() == Requirement.Operator.IN
                    && requirement.values().size() == 1
                    && !labels.containsKey(requirement.key())) {
                labels.put(requirement.key(), requirement.values().get(0));
            } else {
                expressions.add(requirement);
            }
        }
        return new SelectorView(labels.isEmpty() ? null : labels, expressions.isEmpty() ? null : expressions);
    }

    public LabelSelector toSelector() {
        return LabelSelector.of(requireNonNullElse(matchLabels, Map.of()))
                .and(new LabelSelector(requireNonNullElse(matchExpressions, List.of())));
    }
}
