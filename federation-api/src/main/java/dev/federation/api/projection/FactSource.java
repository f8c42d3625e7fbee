package dev.federation.api.projection;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodFact;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The kinds that are watched in a member, each with the way from a stored object to its fact. */
public enum FactSource {
    NODES("v1", NodeFact.KIND, "nodes"),
    PODS("v1", PodFact.KIND, "pods");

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
        return new Fact.Key(kind, Stored.id(object));
    }

    /** Empty for an object that has no bearing on scheduling, such as an unbound or finished pod. */
    public Optional<Fact> project(JsonNode object, String federationId) {
        return switch (this) {
            case NODES -> Optional.of(StoredNodes.project(object));
            case PODS -> StoredPods.project(object, federationId);
        };
    }
}
