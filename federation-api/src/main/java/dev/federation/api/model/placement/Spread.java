package dev.federation.api.model.placement;

import com.fasterxml.jackson.annotation.JsonProperty;

/** How many clusters a bundle goes to. */
public enum Spread {
    /** All of it goes to one. */
    @JsonProperty("Together")
    TOGETHER,
    /** Each Deployment's replicas are shared among the selected clusters. */
    @JsonProperty("Divided")
    DIVIDED,
    /** All of it goes to every selected cluster. */
    @JsonProperty("Duplicated")
    DUPLICATED
}
