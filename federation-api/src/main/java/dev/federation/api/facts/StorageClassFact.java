package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

/**
 * A StorageClass.
 *
 * @param waitsForConsumer whether a PVC is bound only once a pod has a node
 * @param provisions whether the class creates volumes, rather than only grouping existing ones
 * @param createdAt in seconds since 1970; of several default classes, the newest counts
 */
public record StorageClassFact(
        String name,
        boolean waitsForConsumer,
        boolean provisions,
        NodeSelector allowedTopologies,
        boolean isDefault,
        long createdAt)
        implements Fact {
    public static final String KIND = "StorageClass";

    public StorageClassFact {
        requireNonNull(name);
        requireNonNull(allowedTopologies);
    }

    @Override
    public Key key() {
        return new Key(KIND, name);
    }
}
