package dev.federation.server.core.workload;

import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an event makes of a workload.
 *
 * @param next null if the workload is gone
 */
public record Transition(@Nullable Workload next, List<HistoryEntry> notes) {
    static final Transition GONE = new Transition(null, List.of());

    static Transition to(Workload next) {
        return new Transition(next, List.of());
    }

    static Transition to(Workload next, Instant now, String reason, String message) {
        return to(next).noting(now, reason, message);
    }

    Transition noting(Instant now, String reason, String message) {
        List<Attempt> staying = next == null ? List.of() : next.staying();
        String cluster = staying.size() == 1 ? staying.get(0).cluster() : null;
        return noting(new HistoryEntry(now, reason, message, cluster, null));
    }

    Transition noting(Attempt attempt, Instant now, String reason, String message) {
        return noting(new HistoryEntry(now, reason, message, attempt.cluster(), null));
    }

    /** Goes on with a further step, and keeps the notes of both. */
    Transition then(Function<Workload, Transition> step) {
        if (next == null) {
            return this;
        }
        Transition further = step.apply(next);
        return new Transition(
                further.next(),
                Stream.concat(notes.stream(), further.notes().stream()).toList());
    }

    Transition noting(HistoryEntry note) {
        return new Transition(
                next, Stream.concat(notes.stream(), Stream.of(note)).toList());
    }
}
