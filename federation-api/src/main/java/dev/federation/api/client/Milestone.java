package dev.federation.api.client;

import java.util.Locale;

/** What a caller can wait for. */
public enum Milestone {
    PLACED,
    RUNNING,
    DONE;

    /** As the API spells it. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
