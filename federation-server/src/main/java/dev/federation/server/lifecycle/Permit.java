package dev.federation.server.lifecycle;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the latest revision must pass before it goes to a cluster.
 *
 * @param checks in the order of their names
 * @param asking null until a cluster has been found for the checks to be asked about
 * @param granted whether it has gone to a cluster. From then on nothing gates this revision again
 */
public record Permit(List<CheckState> checks, @Nullable Asking asking, boolean granted) {
    static final Permit NO_CHECKS = new Permit(List.of(), null, false);

    public record Asking(String cluster, Instant since, Instant deadline) {}

    public boolean hasPassed() {
        return checks.stream().allMatch(CheckState::hasPassed);
    }

    Optional<CheckState> find(String name) {
        return checks.stream().filter(check -> check.name().equals(name)).findFirst();
    }

    List<CheckState> unpassed() {
        return checks.stream().filter(check -> !check.hasPassed()).toList();
    }

    Optional<Instant> lastAnswer() {
        return checks.stream().flatMap(check -> Stream.ofNullable(check.at())).max(Comparator.naturalOrder());
    }

    Permit with(CheckState next) {
        return new Permit(
                checks.stream()
                        .map(check -> check.name().equals(next.name()) ? next : check)
                        .toList(),
                asking,
                granted);
    }

    Permit asked(Asking next) {
        return new Permit(checks, next, granted);
    }

    /** It is found in a cluster, so the checks that are open here must have passed since. */
    Permit usedUnseen() {
        return new Permit(checks.stream().filter(CheckState::hasPassed).toList(), asking, true);
    }

    Permit used() {
        return new Permit(checks, asking, true);
    }
}
