package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/** A namespace, whose labels pod affinity and Pod Security read. */
public record NamespaceFact(String name, Map<String, String> labels, boolean terminating) implements Fact {
    public static final String KIND = "Namespace";

    public NamespaceFact {
        requireNonNull(name);
        labels = Map.copyOf(labels);
    }

    @Override
    public Key key() {
        return new Key(KIND, name);
    }
}
