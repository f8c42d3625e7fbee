package dev.federation.api.manifest.export;

import dev.federation.api.manifest.parse.ManifestDocument;
import dev.federation.api.manifest.parse.ParsedManifest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A manifest's documents after {@link ExportCleaner} has cleaned or dropped the exported ones, with a warning for each
 * change.
 */
public record CleanedDocuments(List<ManifestDocument> documents, List<String> warnings) {
    public static CleanedDocuments of(ParsedManifest parsed) {
        List<ManifestDocument> all = ManifestDocument.all(parsed);
        ExportCleaner cleaner =
                new ExportCleaner(all.stream().map(ManifestDocument::tree).toList());
        List<ManifestDocument> kept = new ArrayList<>();
        List<String> warnings = new ArrayList<>(parsed.warnings());
        for (ManifestDocument document : all) {
            Optional<String> reasonToSkip = cleaner.reasonToSkip(document.tree());
            if (reasonToSkip.isPresent()) {
                warnings.add(document + ": skipped, because it was exported and " + reasonToSkip.get());
                continue;
            }
            List<String> removed = ExportCleaner.clean(document.tree());
            if (!removed.isEmpty()) {
                warnings.add(document + ": exported from a cluster, so sent without " + String.join(", ", removed));
            }
            kept.add(document);
        }
        return new CleanedDocuments(kept, warnings);
    }
}
