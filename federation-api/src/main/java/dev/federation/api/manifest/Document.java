package dev.federation.api.manifest;

import dev.federation.api.manifest.ManifestException.Kind;
import dev.federation.api.text.Excerpt;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One object of a manifest, and where its author finds it.
 *
 * @param position as in {@code document 2} or {@code document 1, items[3]}; empty documents are not counted
 */
record Document(String position, int line, ObjectNode tree) {
    private static final String LIST = "List";
    private static final int LONGEST_NAME_SHOWN = 253;

    /** The objects in the order written, with each List replaced by its items. */
    static List<Document> all(Trees trees) {
        List<Document> all = new ArrayList<>();
        int number = 0;
        for (ObjectNode tree : trees.documents()) {
            number++;
            new Document("document " + number, trees.lineOf(tree, 1), tree).flattenInto(all, trees);
        }
        return all;
    }

    ManifestException refused(Kind kind, String problem) {
        return new ManifestException(kind, this + ": " + problem);
    }

    /** As in {@code document 2 (Deployment web, line 14)}. */
    @Override
    public String toString() {
        String title =
                (shown(tree.path("kind")) + " " + shown(tree.path("metadata").path("name"))).strip();
        return position + " (" + (title.isEmpty() ? "" : title + ", ") + "line " + line + ")";
    }

    private void flattenInto(List<Document> all, Trees trees) {
        String kind = tree.path("kind").stringValueOpt().orElse("");
        JsonNode items = tree.path("items");
        if (!kind.equals(LIST) && !(kind.endsWith(LIST) && items.isArray())) {
            if (all.size() == BundleReader.MAX_OBJECTS) {
                throw refused(Kind.TOO_LARGE, "a bundle may hold at most " + BundleReader.MAX_OBJECTS + " objects");
            }
            all.add(this);
            return;
        }
        if (!items.isArray() && !items.isNull()) {
            throw refused(Kind.INVALID, "items: must be a list");
        }
        for (int i = 0; i < items.size(); i++) {
            if (!(items.get(i) instanceof ObjectNode item)) {
                throw refused(Kind.INVALID, "items[" + i + "]: must be an object");
            }
            // The items of a list that came from an API server, such as a PodList, do not repeat their type.
            if (!kind.equals(LIST) && !item.has("kind") && !item.has("apiVersion")) {
                item.set("apiVersion", tree.get("apiVersion"));
                item.put("kind", kind.substring(0, kind.length() - LIST.length()));
            }
            new Document(position + ", items[" + i + "]", trees.lineOf(item, line), item).flattenInto(all, trees);
        }
    }

    private static String shown(JsonNode name) {
        return Excerpt.of(name.stringValueOpt().orElse(""), LONGEST_NAME_SHOWN);
    }
}
