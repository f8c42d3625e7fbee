package dev.federation.api.json;

/** A wrong value in a document, with the path that leads to it. */
public final class InvalidField extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Field field;
    private final String path;
    private final String problem;

    InvalidField(Field field, String path, String problem) {
        super(path.isEmpty() ? problem : path + ": " + problem);
        this.field = field;
        this.path = path;
        this.problem = problem;
    }

    public Field field() {
        return field;
    }

    /** As in {@code spec.containers[0].name}; empty for the document itself. */
    public String path() {
        return path;
    }

    public String problem() {
        return problem;
    }
}
