package dev.federation.api.manifest.parse;

import dev.federation.api.json.InvalidField;
import dev.federation.api.manifest.parse.ManifestException.Kind;
import dev.federation.api.text.Excerpt;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One object of a manifest, with its position in the text for error messages.
 *
 * @param position as in {@code document 2} or {@code document 1, items[3]}; empty documents are not counted
 */
public record ManifestDocument(String position, int line, ObjectNode tree, LineNumbers lines) {
    private static final String LIST = "List";
    private static final Pattern SPACE = Pattern.compile("\\s");
    private static final int LONGEST_NAME_SHOWN = 253;

    /** The objects in the order written, with each List replaced by its items. */
    public static List<ManifestDocument> all(ParsedManifest parsed) {
        List<ManifestDocument> all = new ArrayList<>();
        int number = 0;
        for (ObjectNode tree : parsed.documents()) {
            number++;
            new ManifestDocument("document " + number, parsed.lines().of(tree, 1), tree, parsed.lines())
                    .flattenInto(all);
        }
        return all;
    }

    /**
     * An unclosed quote or a wrong indent joins several lines into one value, and one of those lines may be a Secret's
     * value. So a value with whitespace is rejected before any message can quote it.
     */
    public static Optional<String> whitespaceProblem(String text) {
        return SPACE.matcher(text).find()
                ? Optional.of("must hold no space or line break; check its quotes and the next line's indentation")
                : Optional.empty();
    }

    /** As in {@code document 2 (Deployment web, line 19): spec.replicas: ...}, with the line of the field. */
    public String describe(InvalidField invalid) {
        return new ManifestDocument(position, lines.of(invalid.field(), line), tree, lines) + ": "
                + invalid.getMessage();
    }

    /** If the invalid value holds an unrendered template, reports that instead of the rule that the value broke. */
    public static InvalidField cause(InvalidField invalid) {
        return UnrenderedTemplates.isIn(invalid.field())
                ? invalid.field().invalid(UnrenderedTemplates.UNRENDERED)
                : invalid;
    }

    public ManifestException refused(InvalidField invalid) {
        return new ManifestException(Kind.INVALID, describe(cause(invalid)));
    }

    public ManifestException refused(Kind kind, String problem) {
        return new ManifestException(kind, this + ": " + problem);
    }

    /** As in {@code document 2 (Deployment web, line 14)}. */
    @Override
    public String toString() {
        String title =
                (shown(tree.path("kind")) + " " + shown(tree.path("metadata").path("name"))).strip();
        return position + " (" + (title.isEmpty() ? "" : title + ", ") + "line " + line + ")";
    }

    private void flattenInto(List<ManifestDocument> all) {
        String kind = tree.path("kind").stringValueOpt().orElse("");
        JsonNode items = tree.path("items");
        if (!kind.equals(LIST) && !(kind.endsWith(LIST) && items.isArray())) {
            // A large fleet's set-up may have more objects than a bundle. The limits on size still bound it.
            if (all.size() >= ManifestParser.MAX_OBJECTS
                    && FederationGroup.setupKindOf(tree).isEmpty()) {
                throw refused(Kind.TOO_LARGE, "a bundle may hold at most " + ManifestParser.MAX_OBJECTS + " objects");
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
            new ManifestDocument(position + ", items[" + i + "]", lines.of(item, line), item, lines).flattenInto(all);
        }
    }

    private static String shown(JsonNode name) {
        String text = name.stringValueOpt().orElse("");
        return whitespaceProblem(text).isPresent() ? "" : Excerpt.of(text, LONGEST_NAME_SHOWN);
    }
}
