package dev.federation.api.manifest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PeerRules;
import dev.federation.api.facts.PodSet;
import dev.federation.api.facts.PodTemplate;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.Field;
import dev.federation.api.json.InvalidField;
import dev.federation.api.manifest.ManifestException.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads a manifest into a bundle. It blocks on nothing, but a large manifest keeps a core busy for a while. */
public final class BundleReader {
    public static final int MAX_BYTES = 8 << 20;

    public static final int MAX_OBJECTS = 1000;
    static final int MAX_PODS = 100_000;
    /** Each such pod is fitted against all the earlier ones, while nothing else can be placed. */
    static final int MAX_INTERDEPENDENT_PODS = 5_000;

    private final String namespace;
    private final List<String> warnings;
    private final List<BundleObject> objects = new ArrayList<>();
    private final List<PodSet> podSets = new ArrayList<>();
    private final Map<String, Document> documentsById = new HashMap<>();
    private final Links links = new Links();
    private Map<String, String> runnableLabels = Map.of();
    private @Nullable PlacementDocument placement;
    private @Nullable Document placementSource;
    private long pods;
    private long interdependentPods;

    private BundleReader(String namespace, List<String> warnings) {
        this.namespace = namespace;
        this.warnings = new ArrayList<>(warnings);
    }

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
        BundleReader reader = new BundleReader(namespace, tidied.warnings()).addAll(documents);
        if (reader.objects.isEmpty()) {
            throw new ManifestException(
                    Kind.INVALID, "the manifest holds no object to create" + YamlProblems.lostLineBreaksHint(text));
        }
        if (!naming.unique()) {
            return reader.bundle(overrides, reader.warnings);
        }
        // The first reading finds mistakes under the names that their author knows.
        UniqueNames.give(reader.objects, naming);
        return new BundleReader(namespace, List.of()).addAll(documents).bundle(overrides, reader.warnings);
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

    private BundleReader addAll(List<Document> documents) {
        for (Document document : documents) {
            try {
                add(document);
            } catch (InvalidField invalid) {
                throw document.refused(invalid);
            }
        }
        return this;
    }

    private void add(Document document) {
        Field root = Field.of(document.tree());
        if (Metadata.isHelmTest(root)) {
            warnings.add(document + ": skipped, because it is a Helm test hook");
            return;
        }
        String apiVersion = root.get("apiVersion").text();
        String kind = root.get("kind").text();
        if (PlacementDocument.is(apiVersion, kind)) {
            if (placement != null) {
                throw root.invalid("a bundle may hold only one Placement");
            }
            placement = PlacementDocument.read(root, namespace);
            placementSource = document;
            return;
        }
        ApiTypes.check(root);
        ConfigData.check(root);
        ObjectRef ref = Metadata.identify(root, namespace);
        Document earlier = documentsById.putIfAbsent(ref.id(), document);
        if (earlier != null) {
            throw root.get("metadata").get("name").invalid("a duplicate of " + earlier);
        }
        Misspellings.check(ref, root);
        Templates.check(ref, root);
        Templates.ofHelm(root).ifPresent(field -> warnings.add(document.describe(field.invalid(Templates.OF_HELM))));
        Map<String, String> labels = Metadata.labels(root);
        Optional<RunnableKind> runnable = RunnableKind.of(ref);
        if (runnable.isPresent()) {
            addRunnable(document, Runnables.read(runnable.get(), root, ref.name(), namespace), labels);
        } else {
            links.addCompanion(ref, root);
        }
        objects.add(new BundleObject(ref, document.tree()));
    }

    private void addRunnable(Document document, PodSet podSet, Map<String, String> labels) {
        pods += podSet.replicas();
        if (pods > MAX_PODS) {
            throw document.refused(
                    Kind.TOO_LARGE, "its replicas take the bundle past the limit of " + MAX_PODS + " pods at once");
        }
        PodTemplate pod = podSet.template();
        if (!pod.peers().equals(PeerRules.NONE)
                || !pod.hostPorts().isEmpty()
                || !pod.claims().isEmpty()) {
            interdependentPods += podSet.replicas();
        }
        if (interdependentPods > MAX_INTERDEPENDENT_PODS) {
            throw document.refused(
                    Kind.TOO_LARGE,
                    "its replicas take the bundle past the limit of " + MAX_INTERDEPENDENT_PODS
                            + " pods with pod affinity, topology spread, host ports or claims");
        }
        if (podSets.isEmpty()) {
            runnableLabels = labels;
        }
        podSets.add(podSet);
    }

    private Bundle bundle(PlacementOverrides overrides, List<String> said) {
        PlacementDocument written = requireNonNullElse(placement, PlacementDocument.ABSENT);
        Map<String, String> labels = new TreeMap<>(runnableLabels);
        labels.putAll(written.labels());
        List<PodSet> withClaims = podSets.stream().map(links::withClaims).toList();
        Candidates.objection(written.placement(), withClaims).ifPresent(problem -> {
            Document source = requireNonNull(placementSource);
            throw source.refused(
                    Field.of(source.tree()).get("spec").get("candidates").invalid(problem));
        });
        return new Bundle(
                List.copyOf(objects),
                withClaims,
                links.services(),
                written.overriddenBy(overrides),
                Collections.unmodifiableMap(labels),
                List.copyOf(said),
                Overrides.NONE);
    }
}
