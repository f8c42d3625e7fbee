package dev.federation.api.text;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as Kubernetes writes them: {@code 90s}, {@code 1h30m}, {@code 1.5h}, {@code 250ms}. */
public final class Durations {
    private static final Pattern PART = Pattern.compile("(\\d+(?:\\.\\d*)?|\\.\\d+)(ns|[uµμ]s|ms|s|m|h)");
    private static final int LONGEST = 128;

    private Durations() {}

    /**
     * Drops what is finer than a nanosecond.
     *
     * @throws IllegalArgumentException if the text is no duration, a negative one, or one beyond 292 years
     */
    public static Duration parse(String text) {
        if (text.startsWith("-")) {
            throw new IllegalArgumentException(Excerpt.quoted(text) + " must not be negative");
        }
        String unsigned = text.startsWith("+") ? text.substring(1) : text;
        if (unsigned.equals("0")) {
            return Duration.ZERO;
        }
        BigInteger nanos = BigInteger.ZERO;
        Matcher part = PART.matcher(unsigned);
        int position = 0;
        do {
            if (text.length() > LONGEST
                    || !part.region(position, unsigned.length()).lookingAt()) {
                throw new IllegalArgumentException(Excerpt.quoted(text)
                        + " is not a duration; write one like 90s, 5m or 1h30m (the largest unit is h)");
            }
            BigDecimal unitNanos = BigDecimal.valueOf(unit(part.group(2)).toNanos(1));
            nanos = nanos.add(new BigDecimal(part.group(1)).multiply(unitNanos).toBigInteger());
            position = part.end();
        } while (position < unsigned.length());
        if (nanos.bitLength() >= Long.SIZE) {
            throw new IllegalArgumentException(Excerpt.quoted(text) + " is too long a duration; the most is 2562047h");
        }
        return Duration.ofNanos(nanos.longValue());
    }

    /** Leaves out the units that are zero. */
    public static String format(Duration duration) {
        if (duration.isNegative()) {
            return "-" + format(duration.negated());
        }
        if (duration.isZero()) {
            return "0s";
        }
        if (duration.toSeconds() == 0) {
            return decimal(duration.toNanos(), 6) + "ms";
        }
        long secondsInNanos = duration.minusMinutes(duration.toMinutes()).toNanos();
        return (duration.toHours() == 0 ? "" : duration.toHours() + "h")
                + (duration.toMinutesPart() == 0 ? "" : duration.toMinutesPart() + "m")
                + (secondsInNanos == 0 ? "" : decimal(secondsInNanos, 9) + "s");
    }

    private static String decimal(long unscaled, int scale) {
        return BigDecimal.valueOf(unscaled, scale).stripTrailingZeros().toPlainString();
    }

    private static TimeUnit unit(String symbol) {
        return switch (symbol) {
            case "h" -> TimeUnit.HOURS;
            case "m" -> TimeUnit.MINUTES;
            case "s" -> TimeUnit.SECONDS;
            case "ms" -> TimeUnit.MILLISECONDS;
            case "ns" -> TimeUnit.NANOSECONDS;
            default -> TimeUnit.MICROSECONDS;
        };
    }
}
