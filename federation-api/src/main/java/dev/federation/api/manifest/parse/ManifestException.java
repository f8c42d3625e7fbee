package dev.federation.api.manifest.parse;

/** A refused manifest. The message says where the mistake is, and never quotes a Secret's value. */
public final class ManifestException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Kind kind;

    public enum Kind {
        /** Not YAML or JSON, or not objects: HTTP 400. */
        UNREADABLE,
        /** A wrong object or value: HTTP 422. */
        INVALID,
        /** Past a stated limit: HTTP 413. */
        TOO_LARGE
    }

    /** Takes no cause, because the parsers' exceptions quote their input, which may hold a Secret. */
    public ManifestException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    static ManifestException unreadable(int line, String problem) {
        return new ManifestException(Kind.UNREADABLE, "line " + line + ": " + problem);
    }

    public Kind kind() {
        return kind;
    }
}
