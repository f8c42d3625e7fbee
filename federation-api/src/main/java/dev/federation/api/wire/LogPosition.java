package dev.federation.api.wire;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far one container's log has been read. Timestamps can repeat and go backwards, so a position is the first line
 * with the highest timestamp so far, plus a count of lines from there.
 *
 * <p>The server only stores positions and hands them back. The agent uses that to store two other kinds of record,
 * under container names that cannot occur: {@link #WHOLE_POD} and {@link #TALLY}.
 *
 * @param run the container's restart count when it wrote the last line
 * @param at the highest timestamp so far; null before the first line
 * @param lines how many lines have been read, starting with the first that has this timestamp
 */
public record LogPosition(
        String podUid,
        String pod,
        String container,
        int run,
        @Nullable Instant at,
        int lines,
        State state) {
    /** Marks a record about a whole pod: the agent has seen it, and while the state is open it may write more. */
    public static final String WHOLE_POD = "";

    /**
     * Marks a record that counts pods. {@code podUid} is the UID of a bare Pod, Job or CronJob, and {@code pod} is the
     * runnable's id if it runs once. {@code lines} is how many of its pods are accounted for, and {@code at} is when a
     * CronJob last started a Job.
     */
    public static final String TALLY = "*";

    public LogPosition in(State next) {
        return new LogPosition(podUid, pod, container, run, at, lines, next);
    }

    public enum State {
        OPEN,
        /** The log cannot be read, and a remark in it says why. The agent keeps trying. */
        UNREADABLE,
        /** This run of the container has been read to its end. */
        DRAINED,
        /** The pod will write nothing more either, so the position can be forgotten. */
        GONE
    }
}
