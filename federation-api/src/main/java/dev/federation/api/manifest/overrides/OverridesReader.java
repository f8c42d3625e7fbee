package dev.federation.api.manifest.overrides;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.PodSet;
import dev.federation.api.json.InvalidField;
import dev.federation.api.manifest.overrides.BundleOverrides.Variant;
import dev.federation.api.manifest.parse.ManifestDocument;
import dev.federation.api.manifest.parse.ManifestException;
import dev.federation.api.manifest.validate.BundleObject;
import dev.federation.api.manifest.validate.BundleValidator;
import dev.federation.api.manifest.validate.OverrideEntry;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Patches and validates a bundle once for each combination of overrides that one cluster could get. */
public final class OverridesReader {
    private final BundleValidator base;
    private final ManifestDocument source;
    private final BiFunction<ObjectRef, JsonNode, JsonNode> renameReferences;
    private final OverrideLimits limits;
    private final Map<ObjectRef, PatchTarget> targets = new LinkedHashMap<>();
    private final Map<ObjectRef, TreeSize> sizes = new HashMap<>();
    private final List<PlannedPatch> planned = new ArrayList<>();

    /**
     * Prepares to read the overrides of one bundle.
     *
     * @param source the Placement document
     * @param written the objects of {@code base}, in the same order, before they got unique names
     * @param renameReferences gives an operation on a target the unique names in place of the written ones
     */
    public OverridesReader(
            BundleValidator base,
            ManifestDocument source,
            List<BundleObject> written,
            BiFunction<ObjectRef, JsonNode, JsonNode> renameReferences) {
        this.base = base;
        this.source = source;
        this.renameReferences = renameReferences;
        this.limits = new OverrideLimits(source);
        Map<ObjectRef, PodSet> pods = base.podSets().stream().collect(Collectors.toMap(PodSet::ref, set -> set));
        List<BundleObject> objects = base.objects();
        for (int i = 0; i < objects.size(); i++) {
            ObjectRef ref = objects.get(i).ref();
            targets.put(ref, new PatchTarget(written.get(i).ref(), ref, base.documentOf(ref), pods.get(ref)));
        }
    }

    /** Throws {@link InvalidField} for the Placement document if an override would work in no cluster. */
    public BundleOverrides read() {
        List<OverrideEntry> overrides = base.placement().overrides();
        if (overrides.isEmpty()) {
            return BundleOverrides.NONE;
        }
        List<BitSet> combinations = limits.combinations(overrides);
        targets.forEach(
                (ref, target) -> sizes.put(ref, TreeSize.of(target.document().tree())));
        limits.checkMemory(sizes.values().stream().reduce(TreeSize.ZERO, TreeSize::plus));
        for (int i = 0; i < overrides.size(); i++) {
            plan(i, overrides.get(i));
        }
        List<Variant> variants = new ArrayList<>();
        BitSet working = new BitSet();
        Map<Integer, InvalidField> firstProblems = new HashMap<>();
        for (BitSet combination : combinations) {
            List<Integer> patches = IntStream.range(0, planned.size())
                    .filter(i -> combination.get(planned.get(i).override()))
                    .boxed()
                    .toList();
            limits.countKept(TreeSize.ofValues(patches.size()));
            try {
                variants.add(variant(patches));
                working.or(combination);
            } catch (InvalidField problem) {
                variants.add(new Variant(patches, List.of(), List.of(), List.of(), problem.getMessage()));
                combination.stream().forEach(override -> firstProblems.putIfAbsent(override, problem));
            }
        }
        int broken = working.nextClearBit(0);
        if (broken < overrides.size()) {
            throw firstProblems.getOrDefault(
                    broken, overrides.get(broken).field().get("clusterSelector").invalid("can match no cluster"));
        }
        return new BundleOverrides(planned.stream().map(PlannedPatch::patch).toList(), List.copyOf(variants));
    }

    private void plan(int index, OverrideEntry override) {
        List<PatchTarget> all = List.copyOf(targets.values());
        TreeSize size = TreeSize.of(override.field().node());
        for (int found :
                override.targetsAmong(all.stream().map(PatchTarget::written).toList())) {
            limits.countKept(size);
            PatchTarget target = all.get(found);
            List<PatchStep> steps = override.operations().stream()
                    .map(field ->
                            new PatchStep(index, target, field, renameReferences.apply(target.ref(), field.node())))
                    .toList();
            ArrayNode operations = source.tree().arrayNode();
            steps.forEach(step -> operations.add(step.operation()));
            planned.add(
                    new PlannedPatch(index, new Patch(override.clusterSelector(), target.ref(), operations), steps));
        }
    }

    private Variant variant(List<Integer> patches) {
        List<PatchStep> steps =
                patches.stream().flatMap(i -> planned.get(i).steps().stream()).toList();
        PatchedBundle patched = new PatchedBundle(steps);
        steps.forEach(patched::apply);
        for (ObjectRef ref : patched.trees.keySet()) {
            patched.problemOf(ref).ifPresent(problem -> {
                List<PatchStep> own = steps.stream()
                        .filter(step -> step.target().ref().equals(ref))
                        .toList();
                throw blame(own, problem, earlier -> earlier.problemOf(ref));
            });
        }
        BundleValidator validator;
        try {
            validator = patched.readAll();
        } catch (ManifestException refused) {
            throw blame(steps, String.valueOf(refused.getMessage()), PatchedBundle::problemOfAll);
        }
        List<BundleObject> objects = validator.objects().stream()
                .filter(object -> !object.document()
                        .equals(target(object.ref()).document().tree()))
                .toList();
        List<PodSet> podSets = validator.podSets().stream()
                .filter(pods -> !pods.equals(target(pods.ref()).pods()))
                .toList();
        Stream.concat(objects.stream().map(BundleObject::ref), podSets.stream().map(PodSet::ref))
                .distinct()
                .forEach(ref -> limits.countKept(requireNonNull(patched.grown.get(ref))));
        validator
                .services()
                .forEach(selector -> limits.countKept(
                        TreeSize.ofValues(selector.requirements().size())));
        return new Variant(patches, objects, podSets, validator.services(), null);
    }

    /**
     * Blames the step after which the problem never goes away again, because a patch may pass through invalid states on
     * its way to a valid one.
     */
    private InvalidField blame(List<PatchStep> steps, String problem, Function<PatchedBundle, Optional<String>> judge) {
        PatchedBundle patched = new PatchedBundle(steps);
        int cause = 0;
        for (int i = 0; i < steps.size() - 1; i++) {
            patched.apply(steps.get(i));
            if (!judge.apply(patched).equals(Optional.of(problem))) {
                cause = i + 1;
            }
        }
        return steps.get(cause).asCauseOf(problem, steps);
    }

    private PatchTarget target(ObjectRef ref) {
        return requireNonNull(targets.get(ref));
    }

    private record PlannedPatch(int override, Patch patch, List<PatchStep> steps) {}

    /** The bundle while steps are applied to it. */
    private final class PatchedBundle {
        private final List<PatchStep> steps;
        private final Map<ObjectRef, ObjectNode> trees = new LinkedHashMap<>();
        private final Map<ObjectRef, TreeSize> grown = new HashMap<>(sizes);
        private TreeSize total = sizes.values().stream().reduce(TreeSize.ZERO, TreeSize::plus);

        PatchedBundle(List<PatchStep> steps) {
            this.steps = steps;
        }

        void apply(PatchStep step) {
            ObjectRef ref = step.target().ref();
            try {
                trees.put(ref, JsonPatchApplier.apply(step.operation(), tree(ref)));
            } catch (IllegalArgumentException cannot) {
                limits.countRead(requireNonNull(grown.get(ref)));
                throw step.asCauseOf(String.valueOf(cannot.getMessage()), steps);
            }
            TreeSize after = TreeSize.of(tree(ref));
            TreeSize before = requireNonNull(grown.put(ref, after));
            total = total.plus(after).minus(before);
            limits.checkPatched(total);
            limits.countRead(after);
        }

        Optional<String> problemOf(ObjectRef ref) {
            return target(ref)
                    .problemIn(
                            tree(ref),
                            base.namespace(),
                            base.placement().placement().replicas());
        }

        Optional<String> problemOfAll() {
            try {
                readAll();
                return Optional.empty();
            } catch (ManifestException refused) {
                return Optional.ofNullable(refused.getMessage());
            }
        }

        BundleValidator readAll() {
            limits.countRead(total);
            BundleValidator validator = new BundleValidator(base.namespace())
                    .addAll(targets.values().stream()
                            .map(target -> target.documentWith(tree(target.ref())))
                            .toList());
            try {
                validator.checkPlacement(source, base.placement().placement());
            } catch (InvalidField invalid) {
                throw new ManifestException(ManifestException.Kind.INVALID, String.valueOf(invalid.getMessage()));
            }
            return validator;
        }

        private ObjectNode tree(ObjectRef ref) {
            return trees.getOrDefault(ref, target(ref).document().tree());
        }
    }
}
