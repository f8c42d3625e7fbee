package dev.federation.api.model.placement;

import com.fasterxml.jackson.annotation.JsonProperty;

/** How one cluster is picked from those that fit. */
public enum StrategyName {
    @JsonProperty("RoundRobin")
    ROUND_ROBIN,
    @JsonProperty("LeastLoaded")
    LEAST_LOADED,
    @JsonProperty("Pack")
    PACK
}
