package dev.federation.server.core.workload;

/** Why an attempt that still runs is to go, once others have taken its place. */
public enum EvictionReason {
    LOST("Lost"),
    DRAINED("Drained"),
    /** The latest revision has no use for its cluster. */
    DISPLACED("Displaced");

    private final String text;

    EvictionReason(String text) {
        this.text = text;
    }

    @Override
    public String toString() {
        return text;
    }
}
