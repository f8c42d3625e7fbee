package dev.federation.api.model.projection;

import dev.federation.api.facts.ClaimFact;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.LimitRangeFact;
import dev.federation.api.facts.NamespaceFact;
import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.QuotaFact;
import dev.federation.api.facts.RuntimeClassFact;
import dev.federation.api.facts.ServiceFact;
import dev.federation.api.facts.StorageClassFact;
import dev.federation.api.facts.VolumeFact;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The kinds that an agent watches in its cluster, and how to turn an object of each kind into a {@link Fact}. */
public enum FactSource {
    NODES("v1", NodeFact.KIND, "nodes"),
    PODS("v1", PodFact.KIND, "pods"),
    NAMESPACES("v1", NamespaceFact.KIND, "namespaces"),
    SERVICES("v1", ServiceFact.KIND, "services"),
    LIMIT_RANGES("v1", LimitRangeFact.KIND, "limitranges"),
    QUOTAS("v1", QuotaFact.KIND, "resourcequotas"),
    RUNTIME_CLASSES("node.k8s.io/v1", RuntimeClassFact.KIND, "runtimeclasses"),
    CLAIMS("v1", ClaimFact.KIND, "persistentvolumeclaims"),
    VOLUMES("v1", VolumeFact.KIND, "persistentvolumes"),
    STORAGE_CLASSES("storage.k8s.io/v1", StorageClassFact.KIND, "storageclasses");

    private final String apiVersion;
    private final String kind;
    private final String plural;

    FactSource(String apiVersion, String kind, String plural) {
        this.apiVersion = apiVersion;
        this.kind = kind;
        this.plural = plural;
    }

    public String apiVersion() {
        return apiVersion;
    }

    public String kind() {
        return kind;
    }

    public String plural() {
        return plural;
    }

    /** The key of the object's fact, whether or not it has one now. */
    public Fact.Key key(JsonNode object) {
        return new Fact.Key(kind, LenientFields.id(object));
    }

    /** Empty for an object that does not affect scheduling, such as an unbound or finished pod. */
    public Optional<Fact> project(JsonNode object, String federationId) {
        return switch (this) {
            case NODES -> Optional.of(NodeProjection.project(object));
            case PODS -> PodProjection.project(object, federationId);
            case NAMESPACES -> Optional.of(PodRuleProjection.namespace(object));
            case SERVICES -> PodRuleProjection.service(object);
            case LIMIT_RANGES -> Optional.of(PodRuleProjection.limitRange(object));
            case QUOTAS -> Optional.of(PodRuleProjection.quota(object));
            case RUNTIME_CLASSES -> Optional.of(PodRuleProjection.runtimeClass(object));
            case CLAIMS -> VolumeProjection.claim(object);
            case VOLUMES -> VolumeProjection.volume(object);
            case STORAGE_CLASSES -> Optional.of(VolumeProjection.storageClass(object));
        };
    }
}
