package dev.federation.api.manifest;

import dev.federation.api.json.Field;
import dev.federation.api.json.InvalidField;
import dev.federation.api.json.Json;
import dev.federation.api.manifest.parse.FederationGroup;
import dev.federation.api.manifest.parse.ManifestDocument;
import dev.federation.api.manifest.parse.ManifestException;
import dev.federation.api.manifest.parse.ManifestParser;
import dev.federation.api.manifest.parse.ParsedManifest;
import dev.federation.api.rest.SetupKind;
import dev.federation.api.text.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A Cluster, Namespace or Check manifest whose metadata has been checked. The server checks its {@code spec}. */
public final class SetupDocument {
    public static final String API_VERSION = FederationGroup.API_VERSION;

    /** The same limit as for a request to the REST route of a single object. */
    private static final int MAX_KIB = 256;

    private final ManifestDocument document;
    private final SetupKind kind;
    private final String name;
    private final @Nullable String namespace;

    private SetupDocument(ManifestDocument document, String defaultNamespace) {
        this.document = document;
        Field root = Field.of(document.tree());
        kind = FederationGroup.setupKindOf(document.tree()).orElseThrow(() -> ofAnotherKind(root));
        Field metadata = root.only("apiVersion", "kind", "metadata", "spec").get("metadata");
        switch (kind) {
            case CLUSTER -> metadata.only("name", "labels", "annotations");
            case NAMESPACE -> metadata.only("name", "annotations");
            case CHECK -> metadata.only("name", "namespace", "annotations");
        }
        name = metadata.get("name")
                .checked(kind == SetupKind.CLUSTER ? SetupDocument::clusterNameProblem : Names::dnsLabelProblem)
                .text();
        Field written = metadata.get("namespace");
        if (written.present()) {
            namespace = written.checked(Names::dnsLabelProblem).text();
        } else {
            namespace = kind == SetupKind.CHECK ? defaultNamespace : null;
        }
        if (Json.MAPPER.writeValueAsBytes(document.tree()).length > MAX_KIB << 10) {
            throw document.refused(ManifestException.Kind.TOO_LARGE, "is larger than " + MAX_KIB + " KiB");
        }
    }

    /**
     * Reads a manifest that holds only Clusters, Namespaces and Checks.
     *
     * @param defaultNamespace for a Check that names no namespace
     * @throws ManifestException at the first mistake
     */
    public static List<SetupDocument> readAll(byte[] body, String defaultNamespace) {
        ParsedManifest parsed = ManifestParser.parse(body);
        repeatedKeyProblem(parsed).ifPresent(problem -> {
            throw new ManifestException(ManifestException.Kind.INVALID, problem);
        });
        List<SetupDocument> all = new ArrayList<>();
        Map<String, ManifestDocument> byIdentity = new HashMap<>();
        for (ManifestDocument document : ManifestDocument.all(parsed)) {
            try {
                SetupDocument read = new SetupDocument(document, defaultNamespace);
                ManifestDocument earlier = byIdentity.put(read.kind + " " + read.namespace + "/" + read.name, document);
                if (earlier != null) {
                    throw Field.of(document.tree()).get("metadata").get("name").invalid("a duplicate of " + earlier);
                }
                all.add(read);
            } catch (InvalidField invalid) {
                throw document.refused(invalid);
            }
        }
        if (all.isEmpty()) {
            throw new ManifestException(
                    ManifestException.Kind.INVALID, "the manifest holds no Cluster, Namespace or Check");
        }
        return all;
    }

    /** A cluster's name is also the value of a label. */
    public static Optional<String> clusterNameProblem(String name) {
        return Names.dnsSubdomainProblem(name).or(() -> Names.labelValueProblem(name));
    }

    public SetupKind kind() {
        return kind;
    }

    public String name() {
        return name;
    }

    /** Null for a Cluster or Namespace. */
    public @Nullable String namespace() {
        return namespace;
    }

    /**
     * Passes the whole document to a reader. An {@link InvalidField} from the reader becomes a {@link
     * ManifestException} that names the document and the line.
     */
    public <T> T read(Function<Field, T> reader) {
        try {
            return reader.apply(Field.of(document.tree()));
        } catch (InvalidField invalid) {
            throw new ManifestException(ManifestException.Kind.INVALID, document.describe(invalid));
        }
    }

    /** kubectl keeps the last value of a repeated key. In a set-up that could silently drop a cluster or a quota. */
    static Optional<String> repeatedKeyProblem(ParsedManifest parsed) {
        return parsed.firstRepeatedKeyLine()
                .map(line -> "line " + line + ": a key is repeated; between two objects, write a line with ---");
    }

    private static InvalidField ofAnotherKind(Field root) {
        String apiVersion = root.get("apiVersion").text();
        Field kind = root.get("kind");
        if (kind.text().equals("Namespace") && apiVersion.equals("v1")) {
            return kind.invalid("a Namespace of apiVersion v1 is a workload's object; the fleet's Namespace has "
                    + API_VERSION + ", and the two are applied separately");
        }
        if (SetupKind.named(kind.text()).isPresent()) {
            return root.get("apiVersion").invalid("must be " + API_VERSION);
        }
        boolean ofOurGroup = apiVersion.toLowerCase(Locale.ROOT).startsWith(FederationGroup.NAME);
        return kind.invalid(
                ofOurGroup && !kind.text().equals("Placement")
                        ? "must be Cluster, Namespace or Check"
                        : "is a workload's object, among the fleet's Clusters, Namespaces and Checks;"
                                + " apply the two separately");
    }
}
