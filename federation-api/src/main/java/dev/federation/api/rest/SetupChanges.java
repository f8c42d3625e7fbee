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
     * The change to one cluster, namespace or check.
     *
     * @param namespace set only for a check
     * @param created whether the object is new
     * @param changedFields the fields that change in an existing object; empty if it is unchanged
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record SetupChange(
            SetupKind kind, @Nullable String namespace, String name, boolean created, List<String> changedFields) {}
}
