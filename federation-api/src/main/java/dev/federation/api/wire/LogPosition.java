package dev.federation.api.wire;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far one container's log has been read. Timestamps repeat and may step back, so a place is the first line that
 * bears the highest one, and a count from there.
 *
 * @param run the container's restart count when it wrote the last line
 * @param at the highest timestamp so far; null before the first line
 * @param lines how many have been read from the first that bears it, that one included
 */
public record LogPosition(
        String podUid,
        String pod,
        String container,
        int run,
        @Nullable Instant at,
        int lines,
        State state) {
    public enum State {
        OPEN,
        /** A line in the log says why it cannot be read. It is still being tried. */
        UNREADABLE,
        /** Nothing more will come of this run. */
        DRAINED,
        /** Nor of its pod, so the position can be forgotten. */
        GONE
    }
}
