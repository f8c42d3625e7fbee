package dev.federation.api.manifest;

import tools.jackson.databind.JsonNode;

/** How large trees are, counted as {@link Trees} counts a manifest. */
record Size(long values, long bytes, int depth) {
    static final Size ZERO = new Size(0, 0, 0);

    static Size of(JsonNode tree) {
        long bytes = tree.isString() ? bytesOf(tree.stringValue()) : 0;
        for (String name : tree.propertyNames()) {
            bytes += bytesOf(name);
        }
        Size sum = new Size(1, bytes, 0);
        for (JsonNode child : tree) {
            sum = sum.plus(of(child));
        }
        return new Size(sum.values, sum.bytes, sum.depth + 1);
    }

    static Size ofValues(long values) {
        return new Size(values, 0, 0);
    }

    Size plus(Size other) {
        return new Size(values + other.values, bytes + other.bytes, Math.max(depth, other.depth));
    }

    /** The depth stays, as the greatest that was seen. */
    Size minus(Size part) {
        return new Size(values - part.values, bytes - part.bytes, depth);
    }

    boolean exceeds(Size limit) {
        return values > limit.values || bytes > limit.bytes || depth > limit.depth;
    }

    private static long bytesOf(String text) {
        long bytes = 0;
        for (int i = 0; i < text.length(); i++) {
            bytes += Trees.mostJsonBytes(text.charAt(i));
        }
        return bytes;
    }
}
