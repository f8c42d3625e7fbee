package dev.federation.server.feature.checks.outgoing;

import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import org.springframework.http.HttpHeaders;
import tools.jackson.databind.JsonNode;

/** How one outgoing HTTP call ended. */
public sealed interface CallResult {
    /** The longer of our own pause and the one that the host asked for. */
    Duration pause(Duration own, Instant now);

    /** No whole reply came. The problem is worded to follow the host's name, as in "refused the connection". */
    record NoReply(String problem) implements CallResult {
        @Override
        public Duration pause(Duration own, Instant now) {
            return own;
        }
    }

    /**
     * A reply of any status.
     *
     * @param retryAfter the header, or empty
     * @param json missing if the body is too large or is not JSON
     */
    record Received(int status, String retryAfter, JsonNode json, boolean tooLarge) implements CallResult {
        public static final String TOO_LARGE = "sent a reply larger than federation.checks.max-reply-bytes";

        private static final Duration LONGEST_PAUSE = Duration.ofDays(1);

        public boolean isRedirect() {
            return status >= 300 && status < 400;
        }

        /** Worded to follow the host's name, as in "answered 503". */
        public String answered() {
            return "answered " + status + (isRedirect() ? ", and redirects are not followed" : "");
        }

        @Override
        public Duration pause(Duration own, Instant now) {
            long seconds = Math.min(secondsAskedFor(now), LONGEST_PAUSE.toSeconds());
            return seconds > own.toSeconds() ? Duration.ofSeconds(seconds) : own;
        }

        private long secondsAskedFor(Instant now) {
            if (retryAfter.matches("\\d+")) {
                return new BigInteger(retryAfter)
                        .min(BigInteger.valueOf(Long.MAX_VALUE))
                        .longValue();
            }
            HttpHeaders dates = new HttpHeaders();
            dates.set(HttpHeaders.RETRY_AFTER, retryAfter);
            try {
                return dates.getFirstDate(HttpHeaders.RETRY_AFTER) / 1000 - now.getEpochSecond();
            } catch (IllegalArgumentException noDate) {
                return 0;
            }
        }
    }
}
