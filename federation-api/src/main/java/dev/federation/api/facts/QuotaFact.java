package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import dev.federation.api.label.LabelSelector;

/**
 * A ResourceQuota. Amounts have the quota's own names, such as {@code limits.cpu}.
 *
 * @param scopes one requirement for each scope, with the scope's name as its key. A pod counts only if it meets all
 */
public record QuotaFact(String id, Resources hard, Resources used, LabelSelector scopes) implements Fact {
    public static final String KIND = "ResourceQuota";

    public QuotaFact {
        requireNonNull(id);
        requireNonNull(hard);
        requireNonNull(used);
        requireNonNull(scopes);
    }

    /** The resource whose unit a quota's amount is in: {@code cpu} for {@code limits.cpu}. */
    public static String resourceOf(String name) {
        return name.startsWith("requests.") || name.startsWith("limits.")
                ? name.substring(name.indexOf('.') + 1)
                : name;
    }

    @Override
    public Key key() {
        return new Key(KIND, id);
    }
}
