package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * A pod that uses a node's resources: it is bound and has not finished. A terminating pod still counts.
 *
 * @param id {@code namespace/name}
 * @param createdAt in seconds since 1970
 * @param owner null for a pod that this federation did not create, directly or through a controller
 */
public record PodFact(
        String id,
        String node,
        PodShape shape,
        long createdAt,
        @Nullable Owner owner,
        boolean terminating) implements Fact {
    public static final String KIND = "Pod";

    public PodFact {
        requireNonNull(id);
        requireNonNull(node);
        requireNonNull(shape);
    }

    /** An equal fact that uses these shared instances of the node name and the shape, to save memory. */
    public PodFact sharing(String sharedNode, PodShape sharedShape) {
        return new PodFact(id, sharedNode, sharedShape, createdAt, owner, terminating);
    }

    @Override
    public Key key() {
        return new Key(KIND, id);
    }

    /** The attempt that a pod belongs to, and its pod set as {@link PodSet#id()}. */
    public record Owner(AttemptId attempt, String runnable) {}
}
