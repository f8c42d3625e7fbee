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
import dev.federation.api.label.LabelSelector;
import dev.federation.api.manifest.ManifestException.Kind;
import dev.federation.api.placement.Placement;
import dev.federation.api.projection.Autoscalers;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The documents of a bundle, each checked as it is added. */
final class Contents {
    static final int MAX_PODS = 100_000;
    /** Such pods are fitted one by one, and nothing else can be placed during one fit. */
    static final int MAX_INTERDEPENDENT_PODS = 5_000;

    private final String namespace;
    private final List<String> warnings = new ArrayList<>();
    private final List<BundleObject> objects = new ArrayList<>();
    private final List<PodSet> podSets = new ArrayList<>();
    private final List<BundleObject> autoscalers = new ArrayList<>();
    private final Map<String, Document> documentsById = new HashMap<>();
    private final Links links = new Links();
    private Map<String, String> runnableLabels = Map.of();
    private @Nullable PlacementDocument placement;
    private @Nullable Document placementSource;
    private long pods;
    private long interdependentPods;

    Contents(String namespace) {
        this.namespace = namespace;
    }

    Contents addAll(List<Document> documents) {
        for (Document document : documents) {
            try {
                add(document);
            } catch (InvalidField invalid) {
                throw document.refused(invalid);
            }
        }
        return this;
    }

    void add(Document document) {
        Field root = Field.of(document.tree());
        Optional<String> skipped = Hooks.whySkipped(root);
        if (skipped.isPresent()) {
            warnings.add(document + ": skipped, because " + skipped.get());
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
            placement.overrides().stream()
                    .flatMap(override -> override.operations().stream())
                    .filter(operation -> Templates.ofHelm(operation).isPresent())
                    .findFirst()
                    .ifPresent(operation -> warnings.add(document.describe(operation.invalid(Templates.OF_HELM))));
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
        if (ref.groupKind().equals(Autoscalers.KIND)) {
            ScalingFields.maxReplicas(root);
            autoscalers.add(new BundleObject(ref, document.tree()));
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

    String namespace() {
        return namespace;
    }

    List<BundleObject> objects() {
        return List.copyOf(objects);
    }

    Document documentOf(ObjectRef ref) {
        return requireNonNull(documentsById.get(ref.id()));
    }

    List<PodSet> podSets() {
        return podSets.stream()
                .map(links::withClaims)
                .map(set -> ScalingFields.withAutoscalers(set, autoscalers))
                .toList();
    }

    List<LabelSelector> services() {
        return links.services();
    }

    List<String> warnings() {
        return List.copyOf(warnings);
    }

    PlacementDocument placement() {
        return requireNonNullElse(placement, PlacementDocument.ABSENT);
    }

    Optional<Document> placementSource() {
        return Optional.ofNullable(placementSource);
    }

    Map<String, String> labels() {
        Map<String, String> labels = new TreeMap<>(runnableLabels);
        labels.putAll(placement().labels());
        return Collections.unmodifiableMap(labels);
    }

    /** Throws {@link InvalidField}, of the Placement document, if it asks for what these runnables cannot do. */
    void checkAgainst(Document source, Placement terms) {
        Field spec = Field.of(source.tree()).get("spec");
        Candidates.objection(terms, podSets()).ifPresent(problem -> {
            throw spec.get("candidates").invalid(problem);
        });
        Spreading.objection(terms, podSets).ifPresent(problem -> {
            throw spec.get("replicas").invalid(problem);
        });
    }
}
