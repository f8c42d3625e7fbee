package dev.federation.api.manifest;

import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Field;
import dev.federation.api.json.InvalidField;
import dev.federation.api.manifest.parse.ManifestDocument;
import dev.federation.api.manifest.parse.ManifestParser;
import dev.federation.api.manifest.validate.HookAnnotations;
import dev.federation.api.model.projection.ObjectRefs;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Chooses names for objects that have only a {@code generateName}, and the suffixes for unique names. Both depend only
 * on the workload's name. So the same file submitted under the same name gives the same content, and submitted under
 * another name it gives objects that do not clash.
 *
 * @param unique whether Pods, Jobs, ConfigMaps and Secrets get a suffix
 */
public record ObjectNaming(String workload, boolean unique) {
    /** For a bundle that belongs to no workload. */
    public static final ObjectNaming NONE = new ObjectNaming("", false);

    private static final int SUFFIX_BYTES = 4;
    /** The strictest limit on a name's length, which is a CronJob's. */
    private static final int LONGEST_GENERATED = 52;
    /** Leaves room for ten random characters. */
    private static final int LONGEST_PREFIX = LONGEST_GENERATED - 10;

    /**
     * A default name for the workload: the first runnable's {@code name}, or else its {@code generateName} followed by
     * the suffix.
     *
     * @param suffix at most ten characters
     * @throws ManifestException if the manifest is unreadable
     */
    public static Optional<String> afterFirstRunnable(byte[] body, String suffix) {
        return ManifestDocument.all(ManifestParser.parse(body)).stream()
                .map(ManifestDocument::tree)
                .filter(ObjectNaming::isRunnable)
                .findFirst()
                .map(tree -> ObjectRefs.of(tree).name().isEmpty()
                        ? prefixOf(tree) + suffix
                        : ObjectRefs.of(tree).name());
    }

    /** A hook that is skipped does not count as a runnable. */
    static boolean isRunnable(JsonNode tree) {
        return RunnableKind.of(ObjectRefs.of(tree)).isPresent() && !isSkippedHook(tree);
    }

    /**
     * Names each object that has only a {@code generateName}. The first runnable whose prefix starts the workload's
     * name gets that name, and the others get a suffix.
     */
    void generate(List<ManifestDocument> documents) {
        boolean ownNameFree = workload.length() <= LONGEST_GENERATED;
        int generated = 0;
        for (ManifestDocument document : documents) {
            ObjectNode tree = document.tree();
            String prefix = prefixOf(tree);
            if (ObjectRefs.of(tree).name().isEmpty()
                    && !prefix.isEmpty()
                    && !tree.at("/metadata/name").isNumber()) {
                boolean own = ownNameFree
                        && workload.startsWith(prefix)
                        && RunnableKind.of(ObjectRefs.of(tree)).isPresent();
                ownNameFree &= !own;
                tree.withObjectProperty("metadata")
                        .put("name", own ? workload : prefix + suffix("#" + generated++))
                        .remove("generateName");
            }
        }
    }

    /** A name that must be truncated is hashed into its suffix, so that names with the same beginning stay distinct. */
    String suffixed(String name, int longest) {
        int room = longest - 1 - 2 * SUFFIX_BYTES;
        return name.length() <= room
                ? name + "-" + suffix("")
                : name.substring(0, room).replaceAll("[.-]+$", "") + "-" + suffix("/" + name);
    }

    private String suffix(String salt) {
        UUID hash = UUID.nameUUIDFromBytes((workload + salt).getBytes(StandardCharsets.UTF_8));
        return hash.toString().substring(0, 2 * SUFFIX_BYTES);
    }

    private static String prefixOf(JsonNode tree) {
        String prefix = tree.at("/metadata/generateName").stringValue("");
        return prefix.substring(0, Math.min(prefix.length(), LONGEST_PREFIX));
    }

    /** Ignores a malformed annotation here. Validation rejects it later, with its position. */
    private static boolean isSkippedHook(JsonNode tree) {
        try {
            return HookAnnotations.whySkipped(Field.of(tree)).isPresent();
        } catch (InvalidField malformed) {
            return false;
        }
    }
}
