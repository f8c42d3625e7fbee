package dev.federation.api.manifest.validate;

import dev.federation.api.facts.Toleration;
import dev.federation.api.json.Field;
import dev.federation.api.label.Selectors;
import dev.federation.api.manifest.parse.FederationGroup;
import dev.federation.api.manifest.parse.ManifestException;
import dev.federation.api.model.placement.PermitTerms;
import dev.federation.api.model.placement.Placement;
import dev.federation.api.model.placement.RolloutTerms;
import dev.federation.api.model.placement.Spread;
import dev.federation.api.model.placement.StrategyName;
import dev.federation.api.model.projection.Taints;
import dev.federation.api.text.Durations;
import dev.federation.api.text.Excerpt;
import dev.federation.api.text.Names;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A bundle's Placement document. */
public record PlacementDocument(Placement placement, Map<String, String> labels, List<OverrideEntry> overrides) {
    static final PlacementDocument ABSENT = new PlacementDocument(Placement.DEFAULT, Map.of(), List.of());

    static boolean is(String apiVersion, String kind) {
        return apiVersion.equals(FederationGroup.API_VERSION) && kind.equals("Placement");
    }

    static PlacementDocument read(Field document, String namespace) {
        document.only("apiVersion", "kind", "metadata", "spec");
        document.get("metadata").only("name", "namespace", "labels", "annotations");
        MetadataValidation.checkNamespace(document, namespace);
        Field spec = document.get("spec")
                .only(
                        "clusterSelector",
                        "tolerations",
                        "strategy",
                        "priority",
                        "startWithin",
                        "prefer",
                        "replicas",
                        "serviceAffinity",
                        "checks",
                        "permit",
                        "candidates",
                        "giveUpAfter",
                        "failover",
                        "followClaims",
                        "rollout",
                        "overrides");
        Field strategy = spec.get("strategy");
        Placement placement = new Placement(
                Selectors.read(spec.get("clusterSelector")),
                tolerations(spec.get("tolerations")),
                spec.get("prefer").items().stream().map(Selectors::read).toList(),
                strategy.present() ? strategy.parsed(PlacementDocument::strategy) : Placement.DEFAULT.strategy(),
                spec.get("serviceAffinity").only("labels").get("labels").items().stream()
                        .map(label -> label.checked(Names::labelKeyProblem).text())
                        .distinct()
                        .toList(),
                permit(spec),
                CandidatesValidation.read(spec.get("candidates")),
                spec.get("priority").integer(Placement.DEFAULT.priority()),
                duration(spec.get("startWithin")).orElse(Placement.DEFAULT.startWithin()),
                duration(spec.get("giveUpAfter")).orElse(null),
                spread(spec.get("replicas")),
                spec.get("failover").present() ? spec.get("failover").bool(false) : null,
                rollout(spec.get("rollout")),
                spec.get("followClaims").bool(Placement.DEFAULT.followClaims()));
        return new PlacementDocument(
                placement, MetadataValidation.labels(document), OverrideEntry.readAll(spec.get("overrides")));
    }

    /** The placement with the query parameters of a submission applied. A blank parameter overrides nothing. */
    public Placement overriddenBy(@Nullable String clusterSelector, @Nullable String strategy, List<String> checks) {
        return placement.with(
                parameter("clusterSelector", clusterSelector, Selectors::parse).orElse(placement.clusterSelector()),
                parameter("strategy", strategy, PlacementDocument::strategy).orElse(placement.strategy()),
                placement
                        .permit()
                        .with(parameter("check", String.join(",", checks), PlacementDocument::checkNames)
                                .filter(names -> !names.isEmpty())
                                .orElse(placement.permit().checks())));
    }

    private static PermitTerms permit(Field spec) {
        Field permit = spec.get("permit").only("holdFor", "timeout");
        return new PermitTerms(
                spec.get("checks").items().stream()
                        .map(name -> name.checked(Names::dnsLabelProblem).text())
                        .toList(),
                duration(permit.get("holdFor")).orElse(PermitTerms.DEFAULT.holdFor()),
                duration(permit.get("timeout")).orElse(PermitTerms.DEFAULT.timeout()));
    }

    private static List<String> checkNames(String commaSeparated) {
        List<String> names = Stream.of(commaSeparated.split(",", -1))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList();
        names.forEach(name -> Names.dnsLabelProblem(name).ifPresent(problem -> {
            throw new IllegalArgumentException(problem);
        }));
        return names;
    }

    private static List<Toleration> tolerations(Field tolerations) {
        for (Field toleration : tolerations.items()) {
            Field seconds = toleration.get("tolerationSeconds");
            if (seconds.present()) {
                throw seconds.invalid("a cluster's taint is tolerated for good or not at all; remove this field");
            }
            toleration.only("key", "operator", "value", "effect", "tolerationSeconds");
        }
        return Taints.readTolerations(tolerations);
    }

    private static Spread spread(Field replicas) {
        return switch (replicas.node().isNumber() ? "" : replicas.text("Together")) {
            case "Together" -> Spread.TOGETHER;
            case "Divided" -> Spread.DIVIDED;
            case "Duplicated" -> Spread.DUPLICATED;
            default -> throw replicas.invalid("must be Together, Divided or Duplicated");
        };
    }

    private static RolloutTerms rollout(Field rollout) {
        Field clusters = rollout.only("maxConcurrent", "progressDeadline").get("maxConcurrent");
        int maxConcurrent = clusters.integer(RolloutTerms.DEFAULT.maxConcurrent());
        if (maxConcurrent < 1) {
            throw clusters.invalid("must be 1 or more");
        }
        return new RolloutTerms(
                maxConcurrent,
                duration(rollout.get("progressDeadline")).orElse(RolloutTerms.DEFAULT.progressDeadline()));
    }

    private static StrategyName strategy(String name) {
        return switch (name) {
            case "RoundRobin" -> StrategyName.ROUND_ROBIN;
            case "LeastLoaded" -> StrategyName.LEAST_LOADED;
            case "Pack" -> StrategyName.PACK;
            default ->
                throw new IllegalArgumentException(Excerpt.quoted(name) + " is not RoundRobin, LeastLoaded or Pack");
        };
    }

    private static Optional<Duration> duration(Field field) {
        if (!field.present()) {
            return Optional.empty();
        }
        if (field.node().isNumber()) {
            throw field.invalid("needs a unit, as in 30s");
        }
        Duration duration = field.parsed(Durations::parse);
        if (duration.isZero()) {
            throw field.invalid("must be more than zero");
        }
        return Optional.of(duration);
    }

    private static <T> Optional<T> parameter(String name, @Nullable String text, Function<String, T> parser) {
        try {
            return text == null || text.isBlank() ? Optional.empty() : Optional.of(parser.apply(text));
        } catch (IllegalArgumentException refused) {
            throw new ManifestException(
                    ManifestException.Kind.INVALID, "query parameter " + name + ": " + refused.getMessage());
        }
    }
}
