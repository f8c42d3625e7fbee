package dev.federation.api.client;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A token to issue.
 *
 * @param namespaces for a submitter, approver or viewer; {@code *} stands for all
 * @param cluster for an agent
 * @param expiresIn a duration such as {@code 24h}; null for a token that does not expire
 */
public record TokenRequest(
        String role,
        @Nullable List<String> namespaces,
        @Nullable String cluster,
        @Nullable String expiresIn) {
    public static TokenRequest agent(String cluster) {
        return new TokenRequest("agent", null, cluster, null);
    }

    public static TokenRequest submitter(String... namespaces) {
        return new TokenRequest("submitter", List.of(namespaces), null, null);
    }
}
