package dev.federation.agent.logs;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Whether the log of one run of a container is read from its start. A kubelet serves only the newest file, and does not
 * say that there were others. So the start counts as whole only if there was no time to fill a file before it.
 */
final class LogStartCheck {
    /** A container's start time has whole seconds. */
    private static final Duration FIRST_LINE_WITHIN = Duration.ofSeconds(2);

    /** It takes the kubelet, the agent and the server a few seconds to pass on that a container has started. */
    private static final Duration ASKED_WITHIN = Duration.ofSeconds(5);

    private @Nullable Instant emptyAt;
    private boolean checked;

    /** A response that is known to have missed nothing has ended, and there was no line in it. */
    void stillEmpty(Instant now) {
        emptyAt = now;
    }

    /** Whether a request at this time came too early to miss anything. Without a start time, nothing says otherwise. */
    boolean isInTime(Instant askedAt, @Nullable Instant startedAt) {
        return startedAt == null
                || !askedAt.isAfter(startedAt.plus(ASKED_WITHIN))
                || (emptyAt != null
                        && !askedAt.isAfter(
                                emptyAt.plus(ContainerLogReader.POLL_EVERY).plus(ASKED_WITHIN)));
    }

    /** True at most once. The time of the first line is null if the run has ended without any. */
    boolean mayHaveMissedStart(Instant askedAt, @Nullable Instant startedAt, @Nullable Instant firstLineAt) {
        boolean first = !checked;
        checked = true;
        boolean early =
                startedAt != null && firstLineAt != null && firstLineAt.isBefore(startedAt.plus(FIRST_LINE_WITHIN));
        return first && !early && !isInTime(askedAt, startedAt);
    }
}
