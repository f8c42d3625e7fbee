package dev.federation.server.core.cache;

import dev.federation.server.core.journal.CheckDefinition;
import dev.federation.server.core.scheduling.RejectionSummary;
import dev.federation.server.core.workload.CheckRule;
import dev.federation.server.core.workload.DeclinedException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The checks that are defined, by namespace and name. */
public final class CheckRegistry {
    private final Map<String, NavigableMap<String, CheckDefinition>> byNamespace = new HashMap<>();

    public Optional<CheckDefinition> find(CheckDefinition.Key key) {
        return Optional.ofNullable(in(key.namespace()).get(key.name()));
    }

    public List<CheckRule> rules(String namespace) {
        return in(namespace).values().stream().map(CheckDefinition::rule).toList();
    }

    public void put(CheckDefinition definition) {
        byNamespace
                .computeIfAbsent(definition.namespace(), unused -> new TreeMap<>())
                .put(definition.rule().name(), definition);
    }

    public void remove(CheckDefinition.Key key) {
        byNamespace.computeIfPresent(key.namespace(), (unused, checks) -> {
            checks.remove(key.name());
            return checks.isEmpty() ? null : checks;
        });
    }

    public void requireDefined(String namespace, List<String> names) {
        Set<String> defined = in(namespace).keySet();
        for (String name : names) {
            if (!defined.contains(name)) {
                throw new DeclinedException(
                        DeclinedException.Why.UNPROCESSABLE,
                        "No check " + name + " is defined in namespace " + namespace
                                + (defined.isEmpty()
                                        ? ""
                                        : ", which has " + RejectionSummary.some(List.copyOf(defined))));
            }
        }
    }

    private NavigableMap<String, CheckDefinition> in(String namespace) {
        return byNamespace.getOrDefault(namespace, Collections.emptyNavigableMap());
    }
}
