package dev.federation.server.workload;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Requirement;
import dev.federation.api.label.Selectors;
import dev.federation.api.rest.Phase;
import dev.federation.server.database.Sql;
import dev.federation.server.lifecycle.Status;
import dev.federation.server.lifecycle.Views;
import dev.federation.server.lifecycle.Workload;
import dev.federation.server.problem.ApiProblem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.MultiValueMap;

/**
 * Which workloads a list or watch is about. It answers the same in memory and in SQL.
 *
 * @param namespaces null for all
 * @param phases empty for all
 */
record WorkloadFilter(
        @Nullable Set<String> namespaces,
        Set<Phase> phases,
        @Nullable String cluster,
        LabelSelector labels) {

    /** Reads {@code phase}, which may list several, {@code cluster} and {@code labelSelector}. */
    static WorkloadFilter of(@Nullable Set<String> namespaces, MultiValueMap<String, String> query) {
        Set<Phase> phases = query.getOrDefault("phase", List.of()).stream()
                .flatMap(Pattern.compile(",")::splitAsStream)
                .filter(phase -> !phase.isEmpty())
                .map(WorkloadFilter::phase)
                .collect(Collectors.toSet());
        String cluster = query.getFirst("cluster");
        try {
            LabelSelector labels = Selectors.parse(requireNonNullElse(query.getFirst("labelSelector"), ""));
            return new WorkloadFilter(
                    namespaces, phases, cluster == null || cluster.isEmpty() ? null : Sql.text(cluster), labels);
        } catch (IllegalArgumentException e) {
            throw ApiProblem.unprocessable("labelSelector: " + e.getMessage());
        }
    }

    private static Phase phase(String text) {
        return Arrays.stream(Phase.values())
                .filter(phase -> phase.toString().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> ApiProblem.unprocessable(
                        "phase must be one of " + Arrays.toString(Phase.values()) + ", not " + text));
    }

    WorkloadFilter namespacesOnly() {
        return new WorkloadFilter(namespaces, Set.of(), null, LabelSelector.EVERYTHING);
    }

    boolean matches(Workload workload) {
        return (namespaces == null || namespaces.contains(workload.key().namespace()))
                && (phases.isEmpty() || phases.contains(Status.of(workload).phase()))
                && (cluster == null
                        || Views.shown(workload).stream()
                                .anyMatch(attempt -> attempt.cluster().equals(cluster)))
                && labels.matches(workload.revision().content().labels());
    }

    /** A condition on the workload table. The user's text goes only into the parameters, which this adds to. */
    String sql(List<Object> parameters) {
        List<String> conditions = new ArrayList<>(List.of("true"));
        if (namespaces != null) {
            conditions.add("namespace = any(?)");
            parameters.add(namespaces.toArray(String[]::new));
        }
        if (!phases.isEmpty()) {
            conditions.add("phase = any(?)");
            parameters.add(phases.stream().map(Phase::toString).toArray(String[]::new));
        }
        if (cluster != null) {
            conditions.add("? = any(clusters)");
            parameters.add(cluster);
        }
        labels.requirements().forEach(requirement -> conditions.add(sql(requirement, parameters)));
        return String.join(" and ", conditions);
    }

    private static String sql(Requirement requirement, List<Object> parameters) {
        parameters.add(requirement.key());
        if (!requirement.values().isEmpty()) {
            parameters.add(requirement.values().toArray(String[]::new));
        }
        return switch (requirement.operator()) {
            case IN -> "labels ->> ? = any(?)";
            case NOT_IN -> "coalesce(labels ->> ? <> all(?), true)";
            case EXISTS -> "labels ->> ? is not null";
            case DOES_NOT_EXIST -> "labels ->> ? is null";
            case GT, LT -> throw ApiProblem.unprocessable("labelSelector: workloads cannot be selected with > or <");
        };
    }
}
