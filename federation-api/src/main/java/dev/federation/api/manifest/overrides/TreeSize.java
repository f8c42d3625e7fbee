package dev.federation.api.manifest.overrides;

import dev.federation.api.manifest.parse.ParsedManifest;
import tools.jackson.databind.JsonNode;

/** The size of one or more JSON trees, counted as {@link ParsedManifest} counts a manifest. */
record TreeSize(long values, long bytes, int depth) {
    static final TreeSize ZERO = new TreeSize(0, 0, 0);

    static TreeSize of(JsonNode tree) {
        long bytes = tree.isString() ? bytesOf(tree.stringValue()) : 0;
        for (String name : tree.propertyNames()) {
            bytes += bytesOf(name);
        }
        TreeSize sum = new TreeSize(1, bytes, 0);
        for (JsonNode child : tree) {
            sum = sum.plus(of(child));
        }
        return new TreeSize(sum.values, sum.bytes, sum.depth + 1);
    }

    static TreeSize ofValues(long values) {
        return new TreeSize(values, 0, 0);
    }

    TreeSize plus(TreeSize other) {
        return new TreeSize(values + other.values, bytes + other.bytes, Math.max(depth, other.depth));
    }

    /** The depth is not reduced: it stays the greatest depth seen. */
    TreeSize minus(TreeSize part) {
        return new TreeSize(values - part.values, bytes - part.bytes, depth);
    }

    boolean exceeds(TreeSize limit) {
        return values > limit.values || bytes > limit.bytes || depth > limit.depth;
    }

    private static long bytesOf(String text) {
        long bytes = 0;
        for (int i = 0; i < text.length(); i++) {
            bytes += ParsedManifest.maxJsonBytes(text.charAt(i));
        }
        return bytes;
    }
}
