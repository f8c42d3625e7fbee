package dev.federation.api.rest;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What manifests of the fleet's set-up change.
 *
 * @param items one for each object, in the order written
 */
public record SetupChanges(List<SetupChange> items) {
    /**
     * What becomes of one cluster, namespace or check.
     *
     * @param namespace of a check
     * @param created whether it is new
     * @param changedFields of one that is not new; empty if it stays as it is
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record SetupChange(
            SetupKind kind, @Nullable String namespace, String name, boolean created, List<String> changedFields) {}
}
