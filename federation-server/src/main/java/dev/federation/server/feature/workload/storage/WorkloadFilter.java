package dev.federation.server.feature.workload.storage;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.json.Json;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Requirement;
import dev.federation.api.label.Selectors;
import dev.federation.api.rest.Phase;
import dev.federation.api.rest.WorkloadView;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.status.WorkloadStatus;
import dev.federation.server.core.workload.status.WorkloadViews;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.store.database.Sql;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.MultiValueMap;

/**
 * Selects the workloads of a list or watch. It gives the same answer in memory and in SQL.
 *
 * @param namespaces null for all
 * @param phases empty for all
 */
public record WorkloadFilter(
        @Nullable Set<String> namespaces,
        Set<Phase> phases,
        @Nullable String cluster,
        LabelSelector labels) {

    /** Reads {@code phase}, which may list several, {@code cluster} and {@code labelSelector}. */
    public static WorkloadFilter of(@Nullable Set<String> namespaces, MultiValueMap<String, String> query) {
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

    public WorkloadFilter namespacesOnly() {
        return new WorkloadFilter(namespaces, Set.of(), null, LabelSelector.EVERYTHING);
    }

    public boolean coversNamespace(String namespace) {
        return namespaces == null || namespaces.contains(namespace);
    }

    public boolean matches(WorkloadView view) {
        return coversNamespace(view.namespace())
                && (phases.isEmpty() || phases.contains(view.phase()))
                && (cluster == null
                        || view.placements().stream()
                                .anyMatch(placement -> placement.cluster().equals(cluster)))
                && labels.matches(view.labels());
    }

    public boolean matches(Workload workload) {
        return coversNamespace(workload.key().namespace())
                && (phases.isEmpty()
                        || phases.contains(WorkloadStatus.of(workload).phase()))
                && (cluster == null
                        || WorkloadViews.shown(workload).stream()
                                .anyMatch(attempt -> attempt.cluster().equals(cluster)))
                && labels.matches(workload.revision().spec().labels());
    }

    /** A condition on the workload table. The user's text never goes into it, but is added to {@code parameters}. */
    String sql(List<Object> parameters) {
        List<String> conditions = new ArrayList<>(List.of("true"));
        if (namespaces != null) {
            conditions.add(oneOf("namespace", namespaces, parameters));
        }
        if (!phases.isEmpty()) {
            conditions.add(oneOf("phase", phases.stream().map(Phase::toString).toList(), parameters));
        }
        if (cluster != null) {
            conditions.add("clusters @> array[?]::text[]");
            parameters.add(cluster);
        }
        labels.requirements().forEach(requirement -> conditions.add(sql(requirement, parameters)));
        return String.join(" and ", conditions);
    }

    /** Uses {@code =} for a single value, since only then can PostgreSQL take the sort order from an index. */
    private static String oneOf(String column, Collection<String> values, List<Object> parameters) {
        parameters.add(values.size() == 1 ? values.iterator().next() : values.toArray(String[]::new));
        return column + (values.size() == 1 ? " = ?" : " = any(?)");
    }

    private static String sql(Requirement requirement, List<Object> parameters) {
        if (requirement.operator() == Requirement.Operator.IN) {
            parameters.add(requirement.values().stream()
                    .map(value -> Json.MAPPER.writeValueAsString(Map.of(requirement.key(), value)))
                    .toArray(String[]::new));
            return "labels @> any(?::jsonb[])";
        }
        parameters.add(requirement.key());
        if (!requirement.values().isEmpty()) {
            parameters.add(requirement.values().toArray(String[]::new));
        }
        return switch (requirement.operator()) {
            case NOT_IN -> "coalesce(labels ->> ? <> all(?), true)";
            case EXISTS -> "labels ->> ? is not null";
            case DOES_NOT_EXIST -> "labels ->> ? is null";
            default -> throw ApiProblem.unprocessable("labelSelector: workloads cannot be selected with > or <");
        };
    }
}
