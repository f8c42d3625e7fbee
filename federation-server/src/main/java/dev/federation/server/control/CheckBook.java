package dev.federation.server.control;

import dev.federation.server.lifecycle.CheckRule;
import dev.federation.server.lifecycle.Declined;
import dev.federation.server.scheduling.Summary;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The checks that are defined, by namespace and name. */
final class CheckBook {
    private final Map<String, NavigableMap<String, CheckDefinition>> byNamespace = new HashMap<>();

    Optional<CheckDefinition> find(CheckDefinition.Key key) {
        return Optional.ofNullable(in(key.namespace()).get(key.name()));
    }

    List<CheckRule> rules(String namespace) {
        return in(namespace).values().stream().map(CheckDefinition::rule).toList();
    }

    void put(CheckDefinition definition) {
        byNamespace
                .computeIfAbsent(definition.namespace(), unused -> new TreeMap<>())
                .put(definition.rule().name(), definition);
    }

    void remove(CheckDefinition.Key key) {
        byNamespace.computeIfPresent(key.namespace(), (unused, checks) -> {
            checks.remove(key.name());
            return checks.isEmpty() ? null : checks;
        });
    }

    void requireDefined(String namespace, List<String> names) {
        Set<String> defined = in(namespace).keySet();
        for (String name : names) {
            if (!defined.contains(name)) {
                throw new Declined(
                        Declined.Why.UNPROCESSABLE,
                        "No check " + name + " is defined in namespace " + namespace
                                + (defined.isEmpty() ? "" : ", which has " + Summary.some(List.copyOf(defined))));
            }
        }
    }

    private NavigableMap<String, CheckDefinition> in(String namespace) {
        return byNamespace.getOrDefault(namespace, Collections.emptyNavigableMap());
    }
}
