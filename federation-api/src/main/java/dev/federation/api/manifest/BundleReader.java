package dev.federation.api.manifest;

import dev.federation.api.json.InvalidField;
import dev.federation.api.manifest.ManifestException.Kind;
import dev.federation.api.placement.Placement;
import java.util.ArrayList;
import java.util.List;

/** Reads a manifest into a bundle. It blocks on nothing, but a large manifest keeps a core busy for a while. */
public final class BundleReader {
    public static final int MAX_BYTES = 8 << 20;

    public static final int MAX_OBJECTS = 1000;

    private BundleReader() {}

    public static Bundle read(byte[] body, String namespace, PlacementOverrides overrides) {
        return read(body, namespace, overrides, Naming.NONE);
    }

    /**
     * Reads and checks a whole manifest.
     *
     * @param namespace the only one that its objects may name
     * @throws ManifestException at the first mistake
     */
    public static Bundle read(byte[] body, String namespace, PlacementOverrides overrides, Naming naming) {
        if (body.length > MAX_BYTES) {
            throw new ManifestException(Kind.TOO_LARGE, "the manifest is larger than " + (MAX_BYTES >> 20) + " MiB");
        }
        String text = Decoding.text(body);
        Tidied tidied = Tidied.of(parse(text));
        List<Document> documents = tidied.documents();
        naming.generate(documents);
        Contents written = new Contents(namespace).addAll(documents);
        if (written.objects().isEmpty()) {
            throw new ManifestException(
                    Kind.INVALID, "the manifest holds no object to create" + YamlProblems.lostLineBreaksHint(text));
        }
        // The first reading finds mistakes under the names that their author knows.
        UniqueNames names = UniqueNames.give(naming.unique() ? written.objects() : List.of(), naming);
        Contents contents = naming.unique() ? new Contents(namespace).addAll(documents) : written;
        Placement placement = contents.placement().overriddenBy(overrides);
        List<String> warnings = new ArrayList<>(tidied.warnings());
        warnings.addAll(written.warnings());
        Overrides patched = Overrides.NONE;
        Document source = contents.placementSource().orElse(null);
        if (source != null) {
            try {
                contents.checkAgainst(source, placement);
                patched = new Variants(contents, source, written.objects(), names).read();
            } catch (InvalidField invalid) {
                throw source.refused(invalid);
            }
            Spreading.warning(placement, written.objects()).ifPresent(said -> warnings.add(source + ": " + said));
        }
        return new Bundle(
                contents.objects(),
                contents.podSets(),
                contents.services(),
                placement,
                contents.labels(),
                List.copyOf(warnings),
                patched);
    }

    /** YAML in flow style starts with a brace as JSON does, so it gets its turn where JSON fails. */
    static Trees parse(String text) {
        if (!text.stripLeading().startsWith("{")) {
            return YamlWalk.read(text);
        }
        try {
            return JsonWalk.read(text);
        } catch (ManifestException notJson) {
            if (notJson.kind() != Kind.UNREADABLE) {
                throw notJson;
            }
            try {
                return YamlWalk.read(text);
            } catch (ManifestException notYaml) {
                throw notYaml.kind() == Kind.UNREADABLE && JsonWalk.seemsMeant(text) ? notJson : notYaml;
            }
        }
    }
}
