package dev.federation.server.core.workload;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The time in which a first placement may still be taken back.
 *
 * @param startBy when; null while its pods are suspended or gated
 * @param failure why it is being taken back, once it is
 */
public record StartDeadline(
        @Nullable Instant startBy, @Nullable String failure) {
    static StartDeadline of(Attempt attempt, Instant now) {
        return new StartDeadline(now.plus(attempt.order().startWithin()), null);
    }
}
