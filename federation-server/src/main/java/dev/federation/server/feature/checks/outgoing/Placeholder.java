package dev.federation.server.feature.checks.outgoing;

import dev.federation.api.text.Excerpt;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.feature.checks.kind.CheckInput;
import java.util.regex.Pattern;

/** A {@code {{name}}} in a definition, which stands for some text of the workload. */
public record Placeholder(String name) {
    public static final String OPEN = "{{";

    private static final String CLOSE = "}}";
    private static final String LABELS = "labels.";
    private static final Pattern NAME = Pattern.compile("namespace|name|cluster|revision|labels\\.[\\w./-]+");

    /** The workload has no usable text for a placeholder, so the check cannot run. */
    public static final class Unfilled extends RuntimeException {
        private static final long serialVersionUID = 1;

        Unfilled(Placeholder placeholder, String why) {
            super("cannot fill " + placeholder + ": " + why, null, false, false);
        }
    }

    /**
     * Reads the placeholder that starts at the index.
     *
     * @throws IllegalArgumentException if it is malformed or unknown
     */
    public static Placeholder at(String text, int index) {
        int end = text.indexOf(CLOSE, index);
        if (end < 0) {
            throw new IllegalArgumentException("has a {{ that no }} closes");
        }
        String name = text.substring(index + OPEN.length(), end);
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("has the unknown placeholder " + Excerpt.quoted(name)
                    + "; there are {{namespace}}, {{name}}, {{cluster}}, {{revision}} and {{labels.KEY}}");
        }
        return new Placeholder(name);
    }

    /** Never empty, since an empty value would widen a prefix to everything. */
    public String valueFor(CheckInput input) {
        CheckRequest request = input.request();
        String value = switch (name) {
            case "namespace" -> request.key().namespace();
            case "name" -> request.key().name();
            case "cluster" -> request.cluster();
            case "revision" -> String.valueOf(request.revision());
            default -> input.labels().getOrDefault(name.substring(LABELS.length()), "");
        };
        if (value.isEmpty()) {
            throw new Unfilled(this, "the workload has no value for it");
        }
        return value;
    }

    /** The placeholder as it is written in a definition. */
    @Override
    public String toString() {
        return OPEN + name + CLOSE;
    }
}
