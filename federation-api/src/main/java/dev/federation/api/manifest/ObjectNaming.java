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
 * How objects get the names that their documents leave open. It depends on the workload's name alone, so the same file
 * under the same name is the same content, and under another name it clashes with nothing.
 *
 * @param unique whether Pods, Jobs, ConfigMaps and Secrets get a suffix
 */
public record ObjectNaming(String workload, boolean unique) {
    /** For a bundle that is no workload's. */
    public static final ObjectNaming NONE = new ObjectNaming("", false);

    private static final int SUFFIX_BYTES = 4;
    /** The shortest limit that a kind has, which is a CronJob's. */
    private static final int LONGEST_GENERATED = 52;
    /** Leaves room for ten random characters. */
    private static final int LONGEST_PREFIX = LONGEST_GENERATED - 10;

    /**
     * The first runnable's {@code name}, or else its {@code generateName} and the suffix, of ten characters at most.
     *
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

    /** A hook that is never run is none. */
    static boolean isRunnable(JsonNode tree) {
        return RunnableKind.of(ObjectRefs.of(tree)).isPresent() && !isSkippedHook(tree);
    }

    /** Names each object that has only a {@code generateName}. The first whose prefix fits gets the workload's name. */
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

    /** A name that must be cut short gets a suffix of its own, so that it stays apart from those that begin alike. */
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

    /** What is malformed is left for the reader to refuse, with its place. */
    private static boolean isSkippedHook(JsonNode tree) {
        try {
            return HookAnnotations.whySkipped(Field.of(tree)).isPresent();
        } catch (InvalidField malformed) {
            return false;
        }
    }
}
