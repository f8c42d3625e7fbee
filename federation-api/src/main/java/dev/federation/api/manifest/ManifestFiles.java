package dev.federation.api.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.federation.api.json.Json;
import dev.federation.api.manifest.parse.FederationGroup;
import dev.federation.api.manifest.parse.ManifestDocument;
import dev.federation.api.manifest.parse.ManifestException;
import dev.federation.api.manifest.parse.ManifestParser;
import dev.federation.api.manifest.parse.ParsedManifest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * Joins files into one manifest for the server. The files may differ in encoding and format, so several files become a
 * stream of JSON in which each field keeps its line. A single file is sent unchanged.
 */
public final class ManifestFiles {
    private static final Pattern PLACE = Pattern.compile("\\b(document|line) (\\d{1,9})\\b");

    private final List<String> names = new ArrayList<>();
    /** File names, keyed by the number of documents (and, below, of lines) that come before the file. */
    private final NavigableMap<Integer, String> byDocuments = new TreeMap<>();

    private final NavigableMap<Integer, String> byLines = new TreeMap<>();
    private final List<JsonNode> runnables = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();
    private final StringBuilder joined = new StringBuilder();
    private byte[] lastFile = new byte[0];
    private boolean isSetup;
    private Optional<String> repeatedKey = Optional.empty();
    private int documents;
    private int lines;

    /** Throws {@link IllegalArgumentException}, naming the file, if it is not YAML or JSON. */
    public void add(String name, byte[] content) {
        try {
            ParsedManifest parsed = ManifestParser.parse(content);
            int linesBefore = lines;
            byDocuments.put(documents, name);
            byLines.put(linesBefore, name);
            for (JsonNode document : parsed.documents()) {
                write(document, parsed, linesBefore);
                documents++;
            }
            joined.append('\n');
            lines++;
            for (ManifestDocument document : ManifestDocument.all(parsed)) {
                if (ObjectNaming.isRunnable(document.tree())) {
                    runnables.add(document.tree());
                }
                isSetup |= FederationGroup.setupKindOf(document.tree()).isPresent();
            }
            repeatedKey = repeatedKey.or(
                    () -> SetupDocument.repeatedKeyProblem(parsed).map(said -> name + ": " + said));
            parsed.warnings().forEach(warning -> warnings.add(name + ": " + warning));
        } catch (ManifestException refused) {
            throw new IllegalArgumentException(name + ": " + refused.getMessage(), refused);
        }
        names.add(name);
        lastFile = content.clone();
        if ((names.size() == 1 ? content.length : joined.length()) > BundleReader.MAX_BYTES) {
            throw new IllegalArgumentException(
                    name + " takes the manifest past " + (BundleReader.MAX_BYTES >> 20) + " MiB");
        }
    }

    /** Parses a file that holds exactly one document, such as a check's definition, by the same rules as a manifest. */
    public static JsonNode onlyDocument(String name, byte[] content) {
        try {
            List<? extends JsonNode> all = ManifestParser.parse(content).documents();
            if (all.size() != 1) {
                throw new IllegalArgumentException(name + " must hold one document, not " + all.size());
            }
            return all.get(0);
        } catch (ManifestException refused) {
            throw new IllegalArgumentException(name + ": " + refused.getMessage(), refused);
        }
    }

    public byte[] body() {
        return names.size() == 1 ? lastFile.clone() : joined.toString().getBytes(UTF_8);
    }

    /** Whether the files hold a Cluster, Namespace or Check of the fleet. They are then a set-up, not a workload. */
    public boolean isSetup() {
        return isSetup;
    }

    /**
     * The {@link #body} of a set-up, with each {@linkplain HiddenSecrets hidden secret} filled in from its environment
     * variable, if that is set. Documents and lines keep their numbers.
     */
    public byte[] setupBody(String defaultNamespace, Map<String, String> environment) {
        repeatedKey.ifPresent(problem -> {
            throw new IllegalArgumentException(problem);
        });
        ParsedManifest parsed = ManifestParser.parse(body());
        for (ManifestDocument document : ManifestDocument.all(parsed)) {
            JsonNode check = document.tree();
            String namespace = check.at("/metadata/namespace").stringValueOpt().orElse(defaultNamespace);
            for (HiddenSecrets.Place place : HiddenSecrets.in(check.path("spec"))) {
                String value =
                        environment.getOrDefault(place.variable(namespace, text(check.at("/metadata/name"))), "");
                if (!value.isBlank()) {
                    place.fill(check.path("spec"), value.strip());
                }
            }
        }
        ManifestFiles filled = new ManifestFiles();
        parsed.documents().forEach(document -> filled.write(document, parsed, 0));
        return filled.joined.toString().getBytes(UTF_8);
    }

    /** The parser's warnings for joined files. The server cannot give them, because it sees only the joined JSON. */
    public List<String> warnings() {
        return names.size() == 1 ? List.of() : List.copyOf(warnings);
    }

    /** Rewrites the document and line numbers in a server's message about {@link #body} to those of the files. */
    public String locate(String message) {
        Matcher places = PLACE.matcher(message);
        if (!places.find()) {
            return message;
        }
        if (names.size() == 1) {
            return names.get(0) + ": " + message;
        }
        return places.replaceAll(place -> Matcher.quoteReplacement(inFile(place)));
    }

    /** The first runnable's {@code name} or {@code generateName}. */
    public Optional<String> firstRunnableName() {
        return runnables.stream()
                .findFirst()
                .map(runnable -> runnable.path("metadata"))
                .flatMap(metadata -> metadata.path("name")
                        .stringValueOpt()
                        .filter(name -> !name.isEmpty())
                        .or(() -> metadata.path("generateName").stringValueOpt()));
    }

    /** Whether any runnable keeps running rather than finishing, as a Deployment does. */
    public boolean hasServices() {
        return !runnables.stream().allMatch(ManifestFiles::finishes);
    }

    /** Whether the files hold a Job, or a Pod that finishes. */
    public boolean hasJobs() {
        return runnables.stream().anyMatch(ManifestFiles::finishes);
    }

    /** Whether any runnable has a {@code generateName} and no name. */
    public boolean generatesNames() {
        return runnables.stream()
                .anyMatch(runnable -> text(runnable.at("/metadata/name")).isEmpty()
                        && !text(runnable.at("/metadata/generateName")).isEmpty());
    }

    private static boolean finishes(JsonNode runnable) {
        return switch (text(runnable.path("kind"))) {
            case "Job" -> true;
            case "Pod" -> Set.of("Never", "OnFailure").contains(text(runnable.at("/spec/restartPolicy")));
            default -> false;
        };
    }

    private String inFile(MatchResult place) {
        boolean isDocument = place.group(1).equals("document");
        int number = Integer.parseInt(place.group(2));
        Map.Entry<Integer, String> file = (isDocument ? byDocuments : byLines).lowerEntry(number);
        if (file == null) {
            return place.group();
        }
        return (isDocument ? file.getValue() + ": document " : "line ") + (number - file.getKey());
    }

    private void write(JsonNode node, ParsedManifest parsed, int linesBefore) {
        goToLine(linesBefore + parsed.lines().of(node, 1));
        String separator = "";
        if (node.isObject()) {
            joined.append('{');
            for (Map.Entry<String, JsonNode> field : node.properties()) {
                goToLine(linesBefore
                        + parsed.lines().ofMember(node, field.getKey()).orElse(1));
                joined.append(separator)
                        .append(Json.MAPPER.writeValueAsString(field.getKey()))
                        .append(':');
                write(field.getValue(), parsed, linesBefore);
                separator = ",";
            }
            joined.append('}');
        } else if (node.isArray()) {
            joined.append('[');
            for (int i = 0; i < node.size(); i++) {
                goToLine(linesBefore
                        + parsed.lines().ofMember(node, Integer.toString(i)).orElse(1));
                joined.append(separator);
                write(node.get(i), parsed, linesBefore);
                separator = ",";
            }
            joined.append(']');
        } else {
            joined.append(Json.MAPPER.writeValueAsString(node));
        }
    }

    private void goToLine(int line) {
        for (; lines + 1 < line; lines++) {
            joined.append('\n');
        }
    }

    private static String text(JsonNode node) {
        return node.stringValueOpt().orElse("");
    }
}
