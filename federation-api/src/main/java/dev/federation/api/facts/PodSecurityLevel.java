package dev.federation.api.facts;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The levels of Kubernetes' Pod Security Standards, from the laxest to the strictest. */
public enum PodSecurityLevel {
    PRIVILEGED,
    BASELINE,
    RESTRICTED;

    /** The Namespace label that makes the API server enforce a level. */
    public static final String ENFORCE_LABEL = "pod-security.kubernetes.io/enforce";

    public static Optional<PodSecurityLevel> named(String name) {
        return Stream.of(values()).filter(level -> level.label().equals(name)).findFirst();
    }

    /** As it is written in a label or setting. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public boolean isAtLeast(PodSecurityLevel other) {
        return compareTo(other) >= 0;
    }
}
