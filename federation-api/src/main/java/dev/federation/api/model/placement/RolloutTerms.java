package dev.federation.api.model.placement;

import java.time.Duration;

/**
 * How a new revision replaces the previous one.
 *
 * @param maxConcurrent how many clusters are updated at a time
 * @param progressDeadline how long the services in one cluster have to become available
 */
public record RolloutTerms(int maxConcurrent, Duration progressDeadline) {
    public static final RolloutTerms DEFAULT = new RolloutTerms(1, Duration.ofMinutes(10));
}
