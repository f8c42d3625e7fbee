package dev.federation.server.lifecycle;

import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * All that the server knows of a workload.
 *
 * @param revision the latest; the attempt may still run an earlier one
 * @param attempts how many have been made
 */
public record Workload(
        UUID id,
        WorkloadKey key,
        Instant createdAt,
        Revision revision,
        Waiting waiting,
        int attempts,
        @Nullable Attempt attempt,
        @Nullable Outcome outcome,
        boolean deleting) {

    /** The attempt, unless it has left its cluster. */
    public Optional<Attempt> presence() {
        return Optional.ofNullable(attempt).filter(current -> current.goal() != Order.Goal.NONE);
    }

    /** Whether it is over and has nothing in any cluster, so that nothing can happen to it unasked. */
    public boolean settled() {
        return outcome != null && presence().isEmpty();
    }

    /** When it finished, if it has and none of its services runs on. */
    public Optional<Instant> idleSince() {
        return Optional.ofNullable(outcome)
                .filter(unused ->
                        presence().map(current -> current.content().finishes()).orElse(true))
                .map(Outcome::at);
    }

    Workload with(Waiting next) {
        return new Workload(id, key, createdAt, revision, next, attempts, attempt, outcome, deleting);
    }

    Workload with(Attempt next) {
        return new Workload(id, key, createdAt, revision, waiting, next.number(), next, outcome, deleting);
    }

    Workload with(Outcome end) {
        return new Workload(id, key, createdAt, revision, waiting, attempts, attempt, end, deleting);
    }

    Workload withoutAttempt() {
        return new Workload(id, key, createdAt, revision, waiting, attempts, null, outcome, deleting);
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
                null,
                deleting);
    }

    public Workload markedDeleting() {
        return new Workload(id, key, createdAt, revision, waiting, attempts, attempt, outcome, true);
    }
}
