package dev.federation.server.core.cache;

import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;

/** Each workload's next deadline, soonest first. */
final class DeadlineQueue {

    private final NavigableSet<Deadline> all =
            new TreeSet<>(Comparator.comparing(Deadline::at).thenComparing(Deadline::workload));

    private final Map<UUID, Deadline> byWorkload = new HashMap<>();

    private record Deadline(Instant at, UUID workload) {}

    /** The workload must have no deadline here. */
    void add(UUID workload, Instant at) {
        Deadline deadline = new Deadline(at, workload);
        byWorkload.put(workload, deadline);
        all.add(deadline);
    }

    void remove(UUID workload) {
        Deadline deadline = byWorkload.remove(workload);
        if (deadline != null) {
            all.remove(deadline);
        }
    }

    Optional<Instant> next() {
        return all.isEmpty() ? Optional.empty() : Optional.of(all.first().at());
    }

    boolean anyDue(Instant now) {
        return !all.isEmpty() && !all.first().at().isAfter(now);
    }

    UUID takeFirst() {
        UUID workload = all.first().workload();
        remove(workload);
        return workload;
    }
}
