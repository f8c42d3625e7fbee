package dev.federation.api.facts;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What an agent can do beyond protocol 1. An agent lists its features by {@link #id} in its first message, so that a
 * server can ignore those that it does not know. The server gives a cluster no work that needs a feature which its
 * agent lacks.
 */
public enum Feature {
    /**
     * The agent honours the cause of a removal and Helm's resource policy. It removes the objects that a revision drops
     * only once that revision is available. It changes an object that several workloads share only when the orders of
     * all of them ask for the change.
     */
    SAFE_REMOVAL("SafeRemoval");

    private final String id;

    Feature(String id) {
        this.id = id;
    }

    /** The ids of all features, which is what this release's agent supports. */
    public static Set<String> all() {
        return Stream.of(values()).map(Feature::id).collect(Collectors.toUnmodifiableSet());
    }

    public String id() {
        return id;
    }
}
