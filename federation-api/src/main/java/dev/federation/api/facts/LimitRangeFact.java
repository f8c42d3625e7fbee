package dev.federation.api.facts;

import static java.util.Objects.requireNonNull;

import java.util.List;

/** A LimitRange's rules for containers and pods. */
public record LimitRangeFact(
        String id,
        Resources defaultLimits,
        Resources defaultRequests,
        List<Bounds> containerBounds,
        List<Bounds> podBounds)
        implements Fact {
    public static final String KIND = "LimitRange";

    public LimitRangeFact {
        requireNonNull(id);
        requireNonNull(defaultLimits);
        requireNonNull(defaultRequests);
        containerBounds = List.copyOf(containerBounds);
        podBounds = List.copyOf(podBounds);
    }

    @Override
    public Key key() {
        return new Key(KIND, id);
    }

    /** {@code maxRatioMillis} is {@code maxLimitRequestRatio}, in thousandths. */
    public record Bounds(Resources min, Resources max, Resources maxRatioMillis) {
        public Bounds {
            requireNonNull(min);
            requireNonNull(max);
            requireNonNull(maxRatioMillis);
        }
    }
}
