package dev.federation.api.client;

import org.jspecify.annotations.Nullable;

/** A call that the server refused, or that got no usable answer. */
public final class FederationException extends RuntimeException {
    /** The status of a call that got no reply. */
    public static final int NO_REPLY = 0;

    private static final long serialVersionUID = 1L;

    private final int status;
    private final String detail;

    FederationException(int status, String detail, @Nullable Throwable cause) {
        super(status == NO_REPLY ? detail : detail + " (HTTP " + status + ")", cause);
        this.status = status;
        this.detail = detail;
    }

    /** The HTTP status, or {@link #NO_REPLY}. */
    public int status() {
        return status;
    }

    /** The cause, in the server's words if it gave any. */
    public String detail() {
        return detail;
    }
}
