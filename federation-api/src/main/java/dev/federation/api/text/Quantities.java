package dev.federation.api.text;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Kubernetes quantities as longs: {@code cpu} in thousandths of a core, every other resource in whole units. */
public final class Quantities {
    private static final Pattern QUANTITY =
            Pattern.compile("([+-]?(?:\\d+(?:\\.\\d*)?|\\.\\d+))(?:([KMGTPE])i|[eE]([+-]?\\d+)|([numkMGTPE]))?");
    private static final String BINARY_PREFIXES = "KMGTPE";
    /** Each prefix is a thousand times the one before. The space stands for no prefix. */
    private static final String DECIMAL_PREFIXES = "num kMGTPE";

    private static final int LONGEST = 256;
    /** Exponents are clamped to this. With at most {@link #LONGEST} digits, a larger one cannot change the result. */
    private static final int GREATEST_EXPONENT = 2 * LONGEST;

    private static final BigDecimal MOST = BigDecimal.valueOf(Long.MAX_VALUE);

    private Quantities() {}

    /**
     * Rounds up, and stops at {@link Long#MAX_VALUE}.
     *
     * @throws IllegalArgumentException if the text is no quantity, or a negative one
     */
    public static long parse(String resource, String text) {
        BigDecimal amount = exact(text).scaleByPowerOfTen(resource.equals("cpu") ? 3 : 0);
        return amount.min(MOST).setScale(0, RoundingMode.CEILING).longValueExact();
    }

    /** Whether the quantity has no fraction, as a count of devices must not. */
    public static boolean isWhole(String text) {
        return exact(text).stripTrailingZeros().scale() <= 0;
    }

    /** A short spelling that reads back as the same amount. */
    public static String format(String resource, long amount) {
        if (resource.equals("cpu")) {
            return amount % 1000 == 0 ? Long.toString(amount / 1000) : amount + "m";
        }
        if (amount == 0 || !countsBytes(resource)) {
            return Long.toString(amount);
        }
        String binary = scaled(amount, 1024, BINARY_PREFIXES, "i");
        String decimal = scaled(amount, 1000, "kMGTPE", "");
        return binary.length() <= decimal.length() ? binary : decimal;
    }

    /** Formats each amount, sorted by resource name. */
    public static Map<String, String> format(Map<String, Long> amounts) {
        Map<String, String> quantities = new TreeMap<>();
        amounts.forEach((resource, amount) -> quantities.put(resource, format(resource, amount)));
        return quantities;
    }

    private static boolean countsBytes(String resource) {
        return resource.endsWith("memory") || resource.endsWith("storage") || resource.startsWith("hugepages-");
    }

    private static String scaled(long amount, int step, String prefixes, String ending) {
        long rest = amount;
        int steps = 0;
        while (steps < prefixes.length() && rest % step == 0) {
            rest /= step;
            steps++;
        }
        return steps == 0 ? Long.toString(rest) : Long.toString(rest) + prefixes.charAt(steps - 1) + ending;
    }

    private static BigDecimal exact(String text) {
        Matcher parts = QUANTITY.matcher(text.strip());
        if (text.length() > LONGEST || !parts.matches()) {
            throw new IllegalArgumentException(
                    Excerpt.quoted(text) + " is not a quantity; write one like 2, 0.5, 500m, 128Mi or 1G");
        }
        BigDecimal number = new BigDecimal(parts.group(1));
        if (number.signum() < 0) {
            throw new IllegalArgumentException(Excerpt.quoted(text) + " must not be negative");
        }
        if (parts.group(2) != null) {
            return number.multiply(BigDecimal.valueOf(1024).pow(BINARY_PREFIXES.indexOf(parts.group(2)) + 1));
        }
        if (parts.group(3) != null) {
            double exponent = Double.parseDouble(parts.group(3));
            return number.scaleByPowerOfTen((int) Math.max(-GREATEST_EXPONENT, Math.min(GREATEST_EXPONENT, exponent)));
        }
        return parts.group(4) == null
                ? number
                : number.scaleByPowerOfTen(3 * (DECIMAL_PREFIXES.indexOf(parts.group(4)) - 3));
    }
}
