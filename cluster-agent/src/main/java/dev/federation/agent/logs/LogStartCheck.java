package dev.federation.agent.logs;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether one run's log was read from its first line. A kubelet serves only the newest log file, and does not
 * say whether there were older ones. So the start counts as complete only if there was no time to fill a file before
 * the first read.
 */
final class LogStartCheck {
    /** A first line this soon after the start is the real first line. The start time has only whole seconds. */
    private static final Duration FIRST_LINE_WITHIN = Duration.ofSeconds(2);

    /** It takes the kubelet, the agent and the server a few seconds to pass on that a container has started. */
    private static final Duration ASKED_WITHIN = Duration.ofSeconds(5);

    private @Nullable Instant emptyAt;
    private boolean checked;

    /** Notes that the log was still empty at this time, as shown by a response that cannot have missed anything. */
    void stillEmpty(Instant now) {
        emptyAt = now;
    }

    /**
     * Whether a request at {@code askedAt} was too early to have missed anything. True if the start time is unknown.
     */
    boolean isInTime(Instant askedAt, @Nullable Instant startedAt) {
        return startedAt == null
                || !askedAt.isAfter(startedAt.plus(ASKED_WITHIN))
                || (emptyAt != null
                        && !askedAt.isAfter(
                                emptyAt.plus(ContainerLogReader.POLL_EVERY).plus(ASKED_WITHIN)));
    }

    /** Only the first call can return true. {@code firstLineAt} is null if the run ended without any line. */
    boolean mayHaveMissedStart(Instant askedAt, @Nullable Instant startedAt, @Nullable Instant firstLineAt) {
        boolean first = !checked;
        checked = true;
        boolean early =
                startedAt != null && firstLineAt != null && firstLineAt.isBefore(startedAt.plus(FIRST_LINE_WITHIN));
        return first && !early && !isInTime(askedAt, startedAt);
    }
}
