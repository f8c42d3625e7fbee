package dev.federation.api.model.projection;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.LimitRangeFact;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.NamespaceFact;
import dev.federation.api.facts.PodSecurityLevel;
import dev.federation.api.facts.QuotaFact;
import dev.federation.api.facts.Resources;
import dev.federation.api.facts.RuntimeClassFact;
import dev.federation.api.facts.ServiceFact;
import dev.federation.api.label.LabelSelector;
import dev.federation.api.label.Requirement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Turns Namespaces, Services, LimitRanges, ResourceQuotas and RuntimeClasses into their facts. */
final class PodRuleProjection {
    private PodRuleProjection() {}

    static NamespaceFact namespace(JsonNode namespace) {
        return new NamespaceFact(
                LenientFields.id(namespace),
                LenientFields.labels(namespace),
                LenientFields.isTerminating(namespace),
                isLevelSetByAgent(namespace));
    }

    /**
     * Anyone who changes the label, or sets it with server-side apply, appears in {@code managedFields} as its manager.
     */
    private static boolean isLevelSetByAgent(JsonNode namespace) {
        JsonNode labels = namespace.at("/metadata/labels");
        return labels.has(Marks.FEDERATION)
                && labels.has(PodSecurityLevel.ENFORCE_LABEL)
                && namespace
                        .at("/metadata/managedFields")
                        .valueStream()
                        .filter(entry ->
                                entry.at("/fieldsV1/f:metadata/f:labels").has("f:" + PodSecurityLevel.ENFORCE_LABEL))
                        .allMatch(entry ->
                                LenientFields.text(entry.path("manager")).equals(Marks.FIELD_MANAGER));
    }

    /** Empty for a Service that has no selector, and so selects nothing. */
    static Optional<Fact> service(JsonNode service) {
        Map<String, String> selector = LenientFields.texts(service.path("spec").path("selector"));
        return selector.isEmpty()
                ? Optional.empty()
                : Optional.of(new ServiceFact(LenientFields.id(service), LabelSelector.of(selector)));
    }

    static LimitRangeFact limitRange(JsonNode range) {
        Resources limits = Resources.NONE;
        Resources requests = Resources.NONE;
        List<LimitRangeFact.Bounds> containers = new ArrayList<>();
        List<LimitRangeFact.Bounds> pods = new ArrayList<>();
        for (JsonNode item : range.path("spec").path("limits")) {
            LimitRangeFact.Bounds bounds = new LimitRangeFact.Bounds(
                    LenientFields.resources(item.path("min")),
                    LenientFields.resources(item.path("max")),
                    LenientFields.resources(item.path("maxLimitRequestRatio"), resource -> Resources.CPU));
            String type = LenientFields.text(item.path("type"));
            if (type.equals("Container")) {
                // An API server fills in these defaults when it stores a LimitRange, but a hand-written dump lacks
                // them.
                Resources itemLimits =
                        LenientFields.resources(item.path("default")).orElse(bounds.max());
                limits = itemLimits.orElse(limits);
                requests = LenientFields.resources(item.path("defaultRequest"))
                        .orElse(itemLimits)
                        .orElse(bounds.min())
                        .orElse(requests);
                containers.add(bounds);
            } else if (type.equals("Pod")) {
                pods.add(bounds);
            }
        }
        return new LimitRangeFact(LenientFields.id(range), limits, requests, containers, pods);
    }

    /** Admission uses {@code status.hard}. A new quota briefly has no status, and then {@code spec.hard} is used. */
    static QuotaFact quota(JsonNode quota) {
        JsonNode spec = quota.path("spec");
        JsonNode hard = quota.path("status").has("hard") ? quota.path("status").path("hard") : spec.path("hard");
        List<Requirement> scopes = new ArrayList<>();
        spec.path("scopes")
                .forEach(scope ->
                        scopes.add(new Requirement(LenientFields.text(scope), Requirement.Operator.EXISTS, List.of())));
        for (JsonNode scope : spec.path("scopeSelector").path("matchExpressions")) {
            Requirement.Operator operator = switch (LenientFields.text(scope.path("operator"))) {
                case "In" -> Requirement.Operator.IN;
                case "NotIn" -> Requirement.Operator.NOT_IN;
                case "DoesNotExist" -> Requirement.Operator.DOES_NOT_EXIST;
                default -> Requirement.Operator.EXISTS;
            };
            scopes.add(new Requirement(
                    LenientFields.text(scope.path("scopeName")), operator, LenientFields.list(scope.path("values"))));
        }
        return new QuotaFact(
                LenientFields.id(quota),
                LenientFields.resources(hard, QuotaFact::resourceOf),
                LenientFields.resources(quota.path("status").path("used"), QuotaFact::resourceOf),
                new LabelSelector(scopes));
    }

    static RuntimeClassFact runtimeClass(JsonNode runtime) {
        return new RuntimeClassFact(
                LenientFields.id(runtime),
                LenientFields.resources(runtime.path("overhead").path("podFixed")),
                LabelSelector.of(LenientFields.texts(runtime.path("scheduling").path("nodeSelector"))),
                LenientFields.tryRead(runtime.path("scheduling").path("tolerations"), Taints::readTolerations)
                        .orElse(List.of()));
    }
}
