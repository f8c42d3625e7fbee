package dev.federation.agent.kube;

import static java.util.Objects.requireNonNullElse;

/** The API server refused a call, or did not answer. */
public final class KubeApiException extends RuntimeException {
    /** The code when no answer came, so that a write may or may not have happened. */
    public static final int NO_ANSWER = 0;

    private static final long serialVersionUID = 1;

    private final int code;
    private final String reason;

    /**
     * An answer of the API server.
     *
     * @param code the HTTP status
     * @param reason as in a Kubernetes {@code Status}: {@code AlreadyExists}, {@code Conflict}, {@code Invalid} ...
     */
    public KubeApiException(int code, String reason, String message) {
        super(message);
        this.code = code;
        this.reason = reason;
    }

    public int code() {
        return code;
    }

    public String reason() {
        return reason;
    }

    @Override
    public String getMessage() {
        return requireNonNullElse(super.getMessage(), reason);
    }

    public boolean notFound() {
        return code == 404;
    }

    /** Whether the object exists already, or a precondition did not hold. */
    public boolean conflict() {
        return code == 409;
    }

    /** Whether the same call may succeed later, because the failure says nothing about the object. */
    public boolean isTransient() {
        return code < 400 || code == 401 || code == 408 || code == 409 || code == 429 || code >= 500;
    }
}
