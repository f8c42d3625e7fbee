package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import dev.federation.api.label.LabelSelector;

/**
 * A ResourceQuota. Amounts are named as it names them, as in {@code limits.cpu}.
 *
 * @param scopes each a condition on the scope that its key names; all must hold for a pod to count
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
