package dev.federation.server.feature.extender;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The extender's reply.
 *
 * @param failed by node name, why it does not pass; preempting in the host cluster would not help
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record FilterResult(
        @JsonProperty("Nodes") @Nullable Nodes nodes,

        @JsonProperty("FailedAndUnresolvableNodes") @Nullable
        Map<String, String> failed,

        @JsonProperty("Error") @Nullable String error) {
    record Nodes(List<JsonNode> items) {}

    static FilterResult error(String message) {
        return new FilterResult(null, null, "federation: " + message);
    }
}
