package dev.federation.server.lifecycle;

/** Why an attempt that still runs is to go, once others have taken its place. */
public enum Departure {
    LOST("Lost"),
    DRAINED("Drained"),
    /** The latest revision has no use for its cluster. */
    DISPLACED("Displaced");

    private final String text;

    Departure(String text) {
        this.text = text;
    }

    @Override
    public String toString() {
        return text;
    }
}
