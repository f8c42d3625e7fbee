package dev.federation.api.manifest.parse;

import dev.federation.api.rest.SetupKind;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The API group of Federation's own kinds: a workload's Placement, and the fleet's Cluster, Namespace and Check. */
public final class FederationGroup {
    public static final String NAME = "federation.dev";
    public static final String API_VERSION = NAME + "/v1";

    private FederationGroup() {}

    /** Empty unless the object is a Cluster, Namespace or Check of this group. */
    public static Optional<SetupKind> setupKindOf(JsonNode object) {
        return object.path("apiVersion")
                        .stringValueOpt()
                        .filter(API_VERSION::equals)
                        .isPresent()
                ? object.path("kind").stringValueOpt().flatMap(SetupKind::named)
                : Optional.empty();
    }
}
