package dev.federation.server.lifecycle;

/** A request that cannot be granted. Nothing has been changed when this is thrown. */
public final class Declined extends RuntimeException {
    public enum Why {
        NOT_FOUND,
        CONFLICT,
        UNPROCESSABLE,
        TOO_MANY
    }

    private final Why why;

    public Declined(Why why, String message) {
        super(message, null, false, false);
        this.why = why;
    }

    public Why why() {
        return why;
    }
}
