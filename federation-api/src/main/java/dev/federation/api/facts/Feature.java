package dev.federation.api.facts;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What an agent can do beyond protocol 1. It lists these in its first message, by {@link #id}, so that a server can
 * skip those that it does not know. The server gives a cluster no work that needs a feature which its agent lacks.
 */
public enum Feature {
    /**
     * It honours the cause of a removal and Helm's resource policy, and removes what a revision drops only
     * once that revision is available. It changes a shared companion only when all its users are ordered to.
     */
    SAFE_REMOVAL("SafeRemoval");

    private final String id;

    Feature(String id) {
        this.id = id;
    }

    /** Those of this release's agent. */
    public static Set<String> all() {
        return Stream.of(values()).map(Feature::id).collect(Collectors.toUnmodifiableSet());
    }

    public String id() {
        return id;
    }
}
