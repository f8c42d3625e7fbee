package dev.federation.api.manifest.validate;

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
import dev.federation.api.manifest.parse.ManifestDocument;
import dev.federation.api.manifest.parse.ManifestException.Kind;
import dev.federation.api.manifest.parse.UnrenderedTemplates;
import dev.federation.api.model.placement.Placement;
import dev.federation.api.model.projection.Autoscalers;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Validates a bundle's documents one at a time, and collects the objects, pod sets and Placement that they hold. */
public final class BundleValidator {
    static final int MAX_PODS = 100_000;
    /**
     * The limit for pods with pod affinity, topology spread, host ports or PVCs. The scheduler fits such pods one by
     * one, and can place nothing else in the meantime.
     */
    static final int MAX_INTERDEPENDENT_PODS = 5_000;

    private final String namespace;
    private final List<String> warnings = new ArrayList<>();
    private final List<BundleObject> objects = new ArrayList<>();
    private final List<PodSet> podSets = new ArrayList<>();
    private final List<BundleObject> autoscalers = new ArrayList<>();
    private final Map<String, ManifestDocument> documentsById = new HashMap<>();
    private final PodDependencies dependencies = new PodDependencies();
    private Map<String, String> runnableLabels = Map.of();
    private @Nullable PlacementDocument placement;
    private @Nullable ManifestDocument placementSource;
    private long pods;
    private long interdependentPods;

    public BundleValidator(String namespace) {
        this.namespace = namespace;
    }

    public BundleValidator addAll(List<ManifestDocument> documents) {
        for (ManifestDocument document : documents) {
            try {
                add(document);
            } catch (InvalidField invalid) {
                throw document.refused(invalid);
            }
        }
        return this;
    }

    public void add(ManifestDocument document) {
        Field root = Field.of(document.tree());
        Optional<String> skipped = HookAnnotations.whySkipped(root);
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
                    .filter(operation ->
                            UnrenderedTemplates.findHelmTemplate(operation).isPresent())
                    .findFirst()
                    .ifPresent(operation ->
                            warnings.add(document.describe(operation.invalid(UnrenderedTemplates.HELM_WARNING))));
            return;
        }
        BuiltInTypes.check(root);
        ConfigDataValidation.check(root);
        ObjectRef ref = MetadataValidation.identify(root, namespace);
        ManifestDocument earlier = documentsById.putIfAbsent(ref.id(), document);
        if (earlier != null) {
            throw root.get("metadata").get("name").invalid("a duplicate of " + earlier);
        }
        MisspelledFields.check(ref, root);
        // Many custom resources hold templates on purpose, for their operator to fill in.
        if (BuiltInTypes.isBuiltIn(ref)) {
            UnrenderedTemplates.checkNames(root);
        }
        UnrenderedTemplates.findHelmTemplate(root)
                .ifPresent(field -> warnings.add(document.describe(field.invalid(UnrenderedTemplates.HELM_WARNING))));
        Map<String, String> labels = MetadataValidation.labels(root);
        Optional<RunnableKind> runnable = RunnableKind.of(ref);
        if (runnable.isPresent()) {
            addRunnable(document, PodSetReader.read(runnable.get(), root, ref.name(), namespace), labels);
        } else {
            dependencies.addCompanion(ref, root);
        }
        if (ref.groupKind().equals(Autoscalers.KIND)) {
            ScalingFields.maxReplicas(root);
            autoscalers.add(new BundleObject(ref, document.tree()));
        }
        objects.add(new BundleObject(ref, document.tree()));
    }

    private void addRunnable(ManifestDocument document, PodSet podSet, Map<String, String> labels) {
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

    public String namespace() {
        return namespace;
    }

    public List<BundleObject> objects() {
        return List.copyOf(objects);
    }

    public ManifestDocument documentOf(ObjectRef ref) {
        return requireNonNull(documentsById.get(ref.id()));
    }

    public List<PodSet> podSets() {
        return podSets.stream()
                .map(dependencies::withClaims)
                .map(set -> ScalingFields.withAutoscalers(set, autoscalers))
                .toList();
    }

    public List<LabelSelector> services() {
        return dependencies.services();
    }

    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    public PlacementDocument placement() {
        return requireNonNullElse(placement, PlacementDocument.ABSENT);
    }

    public Optional<ManifestDocument> placementSource() {
        return Optional.ofNullable(placementSource);
    }

    public Map<String, String> labels() {
        Map<String, String> labels = new TreeMap<>(runnableLabels);
        labels.putAll(placement().labels());
        return Collections.unmodifiableMap(labels);
    }

    /**
     * Throws {@link InvalidField} for the Placement document if its {@code candidates} or {@code replicas} do not suit
     * these runnables.
     */
    public void checkPlacement(ManifestDocument source, Placement terms) {
        Field spec = Field.of(source.tree()).get("spec");
        CandidatesValidation.problem(terms, podSets()).ifPresent(problem -> {
            throw spec.get("candidates").invalid(problem);
        });
        SpreadValidation.problem(terms, podSets).ifPresent(problem -> {
            throw spec.get("replicas").invalid(problem);
        });
    }
}
