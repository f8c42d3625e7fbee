package dev.federation.api.model.placement;

import com.fasterxml.jackson.annotation.JsonProperty;

/** How many clusters a bundle goes to. */
public enum Spread {
    /** The whole bundle goes to one cluster. */
    @JsonProperty("Together")
    TOGETHER,
    /** Each Deployment's replicas are shared among the selected clusters. */
    @JsonProperty("Divided")
    DIVIDED,
    /** The whole bundle goes to every selected cluster. */
    @JsonProperty("Duplicated")
    DUPLICATED
}
