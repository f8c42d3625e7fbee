package dev.federation.api.model.placement;

import java.time.Duration;
import java.util.List;

/**
 * The checks that a revision must pass before it starts, in addition to its namespace's required checks.
 *
 * @param checks the checks' names, in alphabetical order
 * @param holdFor how long room in the chosen cluster is held for the revision, from when the checks are asked
 * @param timeout how long the checks have to pass, from the same moment
 */
public record PermitTerms(List<String> checks, Duration holdFor, Duration timeout) {
    public static final PermitTerms DEFAULT = new PermitTerms(List.of(), Duration.ofMinutes(5), Duration.ofHours(1));

    public PermitTerms {
        checks = checks.stream().distinct().sorted().toList();
    }

    public PermitTerms with(List<String> others) {
        return new PermitTerms(others, holdFor, timeout);
    }
}
