package dev.federation.server.feature.workload.spec;

import dev.federation.api.facts.ObjectRef;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Requirement;
import dev.federation.api.manifest.overrides.Patch;
import dev.federation.api.model.placement.PermitTerms;
import dev.federation.api.model.placement.Placement;
import dev.federation.server.core.scheduling.request.NamedObject;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The documents that digests are computed from. These records are a format of their own, apart from the domain's, so
 * that the same bundle has the same digest in every release. Their names, order and spelling must not change. A new
 * Placement field goes last and is null at its default, which leaves it out.
 */
final class DigestInput {
    private DigestInput() {}

    private record Ref(
            String apiVersion,
            String kind,
            String name,
            boolean namespace,
            @Nullable String otherNamespace) {}

    private record Item(Ref ref, String digest, boolean namespace) {}

    private record Selector(List<Term> requirements) {}

    private record Term(String key, String operator, List<String> values) {}

    private record Tolerated(String key, @Nullable String value, String effect) {}

    private record Permit(List<String> checks, String holdFor, String timeout) {}

    private record Rollout(int maxConcurrent, String progressDeadline) {}

    private record JsonPatch(Selector clusterSelector, Ref target, JsonNode operations) {}

    private record Terms(
            Selector clusterSelector,
            List<Tolerated> tolerations,
            List<Selector> prefer,
            String strategy,
            List<String> serviceAffinity,
            Permit permit,
            int candidates,
            int priority,
            String startWithin,
            @Nullable String giveUpAfter,
            String replicas,
            @Nullable Boolean failover,
            Rollout rollout,
            @Nullable Boolean followClaims) {}

    static Object ofBundle(
            List<NamedObject> objects, Placement placement, Map<String, String> labels, List<Patch> patches) {
        List<Item> items = objects.stream()
                .map(object -> new Item(of(object.ref()), object.digest(), object.isNamespace()))
                .toList();
        return List.of(items, of(placement), labels, of(patches));
    }

    static Object ofPatched(JsonNode document, List<Patch> patches) {
        return List.of(document, of(patches));
    }

    private static Terms of(Placement placement) {
        PermitTerms permit = placement.permit();
        Duration giveUpAfter = placement.giveUpAfter();
        return new Terms(
                of(placement.clusterSelector()),
                placement.tolerations().stream()
                        .map(toleration -> new Tolerated(toleration.key(), toleration.value(), toleration.effect()))
                        .toList(),
                placement.prefer().stream().map(DigestInput::of).toList(),
                switch (placement.strategy()) {
                    case ROUND_ROBIN -> "RoundRobin";
                    case LEAST_LOADED -> "LeastLoaded";
                    case PACK -> "Pack";
                },
                placement.serviceAffinity(),
                new Permit(
                        permit.checks(),
                        permit.holdFor().toString(),
                        permit.timeout().toString()),
                placement.candidates(),
                placement.priority(),
                placement.startWithin().toString(),
                giveUpAfter == null ? null : giveUpAfter.toString(),
                switch (placement.replicas()) {
                    case TOGETHER -> "Together";
                    case DIVIDED -> "Divided";
                    case DUPLICATED -> "Duplicated";
                },
                placement.failover(),
                new Rollout(
                        placement.rollout().maxConcurrent(),
                        placement.rollout().progressDeadline().toString()),
                placement.followClaims() ? null : false);
    }

    private static List<JsonPatch> of(List<Patch> patches) {
        return patches.stream()
                .map(patch -> new JsonPatch(of(patch.clusterSelector()), of(patch.target()), patch.operations()))
                .toList();
    }

    private static Ref of(ObjectRef ref) {
        return new Ref(ref.apiVersion(), ref.kind(), ref.name(), ref.isNamespace(), ref.otherNamespace());
    }

    private static Selector of(LabelSelector selector) {
        return new Selector(selector.requirements().stream()
                .map(term -> new Term(term.key(), of(term.operator()), term.values()))
                .toList());
    }

    private static String of(Requirement.Operator operator) {
        return switch (operator) {
            case IN -> "In";
            case NOT_IN -> "NotIn";
            case EXISTS -> "Exists";
            case DOES_NOT_EXIST -> "DoesNotExist";
            case GT -> "Gt";
            case LT -> "Lt";
        };
    }
}
