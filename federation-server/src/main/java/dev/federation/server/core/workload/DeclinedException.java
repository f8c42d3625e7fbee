package dev.federation.server.core.workload;

/** A request that cannot be granted. Nothing has been changed when this is thrown. */
public final class DeclinedException extends RuntimeException {
    public enum Why {
        NOT_FOUND,
        CONFLICT,
        UNPROCESSABLE,
        TOO_MANY
    }

    private final Why why;

    public DeclinedException(Why why, String message) {
        super(message, null, false, false);
        this.why = why;
    }

    public static DeclinedException conflict(String message) {
        return new DeclinedException(Why.CONFLICT, message);
    }

    public Why why() {
        return why;
    }
}
