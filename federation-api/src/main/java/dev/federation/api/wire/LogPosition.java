package dev.federation.api.wire;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far one container's log has been read. Timestamps repeat and may step back, so a place is the first line that
 * bears the highest one, and a count from there.
 *
 * <p>The server only stores these and hands them back. So the agent also keeps two other notes in this form, under
 * names that no container can have: {@link #WHOLE_POD} and {@link #TALLY}.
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
    /** In place of a container: the pod has been seen, and while this is open it may write more. */
    public static final String WHOLE_POD = "";

    /**
     * In place of a container: the UID is that of a bare Pod, Job or CronJob, and {@code pod} is the runnable's id if
     * it runs once. {@code lines} is how many of its pods are accounted for, and {@code at} when a CronJob last fired.
     */
    public static final String TALLY = "*";

    public LogPosition in(State next) {
        return new LogPosition(podUid, pod, container, run, at, lines, next);
    }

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
