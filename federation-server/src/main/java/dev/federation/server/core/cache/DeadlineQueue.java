package dev.federation.server.core.cache;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;

/** Each workload's next deadline, soonest first. */
final class DeadlineQueue {

    private final NavigableSet<Deadline> all =
            new TreeSet<>(Comparator.comparing(Deadline::at).thenComparing(Deadline::workload));

    private record Deadline(Instant at, UUID workload) {}

    void add(UUID workload, Instant at) {
        all.add(new Deadline(at, workload));
    }

    void remove(UUID workload, Instant at) {
        all.remove(new Deadline(at, workload));
    }

    /** Takes linear time, since it scans all deadlines. */
    void remove(UUID workload) {
        all.removeIf(deadline -> deadline.workload().equals(workload));
    }

    Optional<Instant> next() {
        return all.isEmpty() ? Optional.empty() : Optional.of(all.first().at());
    }

    boolean anyDue(Instant now) {
        return !all.isEmpty() && !all.first().at().isAfter(now);
    }

    UUID takeFirst() {
        return requireNonNull(all.pollFirst()).workload();
    }
}
