package dev.federation.server.lifecycle;

import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an event makes of a workload.
 *
 * @param next null if the workload is gone
 */
public record Transition(@Nullable Workload next, List<Note> notes) {
    static final Transition GONE = new Transition(null, List.of());

    static Transition to(Workload next) {
        return new Transition(next, List.of());
    }

    static Transition to(Workload next, Instant now, String reason, String message) {
        return to(next).noting(now, reason, message);
    }

    Transition noting(Instant now, String reason, String message) {
        String cluster =
                next == null || next.attempt() == null ? null : next.attempt().cluster();
        return noting(new Note(now, reason, message, cluster, null));
    }

    Transition noting(Note note) {
        return new Transition(
                next, Stream.concat(notes.stream(), Stream.of(note)).toList());
    }
}
