package dev.federation.api.manifest;

import dev.federation.api.manifest.export.Exports;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A manifest's documents with the exports among them cleaned or left out, and all that there is to say of that. */
record Tidied(List<Document> documents, List<String> warnings) {
    static Tidied of(Trees trees) {
        List<Document> all = Document.all(trees);
        Exports exports = new Exports(all.stream().map(Document::tree).toList());
        List<Document> kept = new ArrayList<>();
        List<String> warnings = new ArrayList<>(trees.warnings());
        for (Document document : all) {
            Optional<String> reasonToSkip = exports.reasonToSkip(document.tree());
            if (reasonToSkip.isPresent()) {
                warnings.add(document + ": skipped, because it was exported and " + reasonToSkip.get());
                continue;
            }
            List<String> removed = Exports.clean(document.tree());
            if (!removed.isEmpty()) {
                warnings.add(document + ": exported from a cluster, so sent without " + String.join(", ", removed));
            }
            kept.add(document);
        }
        return new Tidied(kept, warnings);
    }
}
