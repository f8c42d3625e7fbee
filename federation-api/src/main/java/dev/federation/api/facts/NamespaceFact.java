package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/**
 * A namespace. Pod affinity and Pod Security depend on its labels.
 *
 * @param levelSetByAgent whether an agent set the Pod Security label when it created the namespace, and nobody has
 *     changed the label since
 */
public record NamespaceFact(String name, Map<String, String> labels, boolean terminating, boolean levelSetByAgent)
        implements Fact {
    public static final String KIND = "Namespace";

    public NamespaceFact {
        requireNonNull(name);
        labels = Map.copyOf(labels);
    }

    /**
     * Whether the cluster's owner set the namespace's Pod Security level. That level then replaces the agent's setting.
     */
    public boolean hasOwnersLevel() {
        return labels.containsKey(PodSecurityLevel.ENFORCE_LABEL) && !levelSetByAgent;
    }

    @Override
    public Key key() {
        return new Key(KIND, name);
    }
}
