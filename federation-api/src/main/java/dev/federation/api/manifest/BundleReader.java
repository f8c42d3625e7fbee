package dev.federation.api.manifest;

import dev.federation.api.json.InvalidField;
import dev.federation.api.manifest.export.CleanedDocuments;
import dev.federation.api.manifest.overrides.BundleOverrides;
import dev.federation.api.manifest.overrides.OverridesReader;
import dev.federation.api.manifest.parse.ManifestDocument;
import dev.federation.api.manifest.parse.ManifestException;
import dev.federation.api.manifest.parse.ManifestException.Kind;
import dev.federation.api.manifest.parse.ManifestParser;
import dev.federation.api.manifest.parse.TextDecoder;
import dev.federation.api.manifest.parse.YamlProblems;
import dev.federation.api.manifest.validate.BundleValidator;
import dev.federation.api.manifest.validate.SpreadValidation;
import dev.federation.api.model.placement.Placement;
import java.util.ArrayList;
import java.util.List;

/** Reads a manifest into a {@link Bundle}. Reading does no I/O, but a large manifest keeps a core busy for a while. */
public final class BundleReader {
    public static final int MAX_BYTES = ManifestParser.MAX_BYTES;

    public static final int MAX_OBJECTS = ManifestParser.MAX_OBJECTS;

    private BundleReader() {}

    public static Bundle read(byte[] body, String namespace, PlacementOverrides overrides) {
        return read(body, namespace, overrides, ObjectNaming.NONE);
    }

    /**
     * Reads and checks a whole manifest.
     *
     * @param namespace the workload's namespace; an object that names another is rejected
     * @throws ManifestException at the first mistake
     */
    public static Bundle read(byte[] body, String namespace, PlacementOverrides overrides, ObjectNaming naming) {
        if (body.length > MAX_BYTES) {
            throw new ManifestException(Kind.TOO_LARGE, "the manifest is larger than " + (MAX_BYTES >> 20) + " MiB");
        }
        String text = TextDecoder.text(body);
        CleanedDocuments cleaned = CleanedDocuments.of(ManifestParser.parse(text));
        List<ManifestDocument> documents = cleaned.documents();
        naming.generate(documents);
        BundleValidator written = new BundleValidator(namespace).addAll(documents);
        if (written.objects().isEmpty()) {
            throw new ManifestException(
                    Kind.INVALID, "the manifest holds no object to create" + YamlProblems.lostLineBreaksHint(text));
        }
        // Validating before the objects are renamed lets error messages use the names that the author wrote.
        UniqueNames names = UniqueNames.assign(naming.unique() ? written.objects() : List.of(), naming);
        BundleValidator validator = naming.unique() ? new BundleValidator(namespace).addAll(documents) : written;
        Placement placement = validator
                .placement()
                .overriddenBy(overrides.clusterSelector(), overrides.strategy(), overrides.checks());
        List<String> warnings = new ArrayList<>(cleaned.warnings());
        warnings.addAll(written.warnings());
        BundleOverrides patched = BundleOverrides.NONE;
        ManifestDocument source = validator.placementSource().orElse(null);
        if (source != null) {
            try {
                validator.checkPlacement(source, placement);
                patched = new OverridesReader(validator, source, written.objects(), names::inOperation).read();
            } catch (InvalidField invalid) {
                throw source.refused(invalid);
            }
            SpreadValidation.warning(placement, written.objects())
                    .ifPresent(said -> warnings.add(source + ": " + said));
        }
        return new Bundle(
                validator.objects(),
                validator.podSets(),
                validator.services(),
                placement,
                validator.labels(),
                List.copyOf(warnings),
                patched);
    }
}
