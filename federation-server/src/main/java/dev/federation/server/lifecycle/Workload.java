package dev.federation.server.lifecycle;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the server knows of a workload.
 *
 * @param revision the latest; the attempt may still run an earlier one
 * @param attempts how many have been made
 * @param abandoned earlier attempts that were left without waiting, and are removed once their clusters are back
 */
public record Workload(
        UUID id,
        WorkloadKey key,
        Instant createdAt,
        Revision revision,
        Waiting waiting,
        int attempts,
        @Nullable Attempt attempt,
        List<Attempt> abandoned,
        @Nullable Outcome outcome,
        boolean deleting) {

    /** The attempt, unless it has left its cluster. */
    public Optional<Attempt> presence() {
        return Optional.ofNullable(attempt).filter(current -> current.goal() != Order.Goal.NONE);
    }

    /** Every attempt that may have objects in its cluster. No two are in the same one. */
    public List<Attempt> presences() {
        return Stream.concat(presence().stream(), abandoned.stream()).toList();
    }

    public Optional<Attempt> presenceIn(String cluster) {
        return presences().stream()
                .filter(present -> present.cluster().equals(cluster))
                .findFirst();
    }

    /** Whether it is over and has nothing in any cluster, so that nothing can happen to it unasked. */
    public boolean settled() {
        return outcome != null && presences().isEmpty();
    }

    /** When it finished, if it has and none of its services runs on. */
    public Optional<Instant> idleSince() {
        return Optional.ofNullable(outcome)
                .filter(unused ->
                        presence().map(current -> current.content().finishes()).orElse(true))
                .map(Outcome::at);
    }

    public Workload markedDeleting() {
        return new Workload(id, key, createdAt, revision, waiting, attempts, attempt, abandoned, outcome, true);
    }

    Workload with(Waiting next) {
        return new Workload(id, key, createdAt, revision, next, attempts, attempt, abandoned, outcome, deleting);
    }

    Workload with(Attempt next) {
        return new Workload(id, key, createdAt, revision, waiting, next.number(), next, abandoned, outcome, deleting);
    }

    Workload with(Outcome end) {
        return new Workload(id, key, createdAt, revision, waiting, attempts, attempt, abandoned, end, deleting);
    }

    Workload withoutAttempt() {
        return new Workload(id, key, createdAt, revision, waiting, attempts, null, abandoned, outcome, deleting);
    }

    Workload abandoning(Attempt left) {
        List<Attempt> all = Stream.concat(abandoned.stream(), Stream.of(left.to(Order.Goal.REMOVE)))
                .toList();
        return new Workload(id, key, createdAt, revision, waiting, attempts, null, all, outcome, deleting);
    }

    Workload ridOf(Attempt removed) {
        List<Attempt> rest = abandoned.stream()
                .filter(other -> other.number() != removed.number())
                .toList();
        return new Workload(id, key, createdAt, revision, waiting, attempts, attempt, rest, outcome, deleting);
    }

    Workload revised(Content content, Instant now) {
        return new Workload(
                id,
                key,
                createdAt,
                new Revision(revision.number() + 1, content),
                Waiting.from(now),
                attempts,
                attempt,
                abandoned,
                null,
                deleting);
    }
}
