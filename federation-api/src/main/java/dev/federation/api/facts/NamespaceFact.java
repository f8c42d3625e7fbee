package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/**
 * A namespace, whose labels pod affinity and Pod Security read.
 *
 * @param levelSetByAgent whether its Pod Security label is still the one that an agent created it with
 */
public record NamespaceFact(String name, Map<String, String> labels, boolean terminating, boolean levelSetByAgent)
        implements Fact {
    public static final String KIND = "Namespace";

    public NamespaceFact {
        requireNonNull(name);
        labels = Map.copyOf(labels);
    }

    /** Whether the cluster's owner has chosen its Pod Security level, which then replaces the agent's. */
    public boolean hasOwnersLevel() {
        return labels.containsKey(PodSecurityLevel.ENFORCE_LABEL) && !levelSetByAgent;
    }

    @Override
    public Key key() {
        return new Key(KIND, name);
    }
}
