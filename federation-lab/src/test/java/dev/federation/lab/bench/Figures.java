package dev.federation.lab.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Sums measurements up, and prints them. */
final class Figures {

    private Figures() {}

    static double median(Collection<Double> values) {
        return percentile(values, 50);
    }

    static <T> double median(Collection<T> rounds, ToDoubleFunction<T> value) {
        return median(rounds.stream().map(value::applyAsDouble).toList());
    }

    static double percentile(Collection<Double> values, int percent) {
        return values.stream().sorted().toList().get((values.size() - 1) * percent / 100);
    }

    static double mean(Collection<Double> values) {
        return values.stream().mapToDouble(value -> value).average().orElseThrow();
    }

    static double millisSince(long startNanos) {
        return (System.nanoTime() - startNanos) / 1e6;
    }

    static double millisOf(Runnable work) {
        long startNanos = System.nanoTime();
        work.run();
        return millisSince(startNanos);
    }

    /** Runs all the rounds, and drops those that warm up. */
    static <T> List<T> rounds(int warmUp, int measured, IntFunction<T> round) {
        return IntStream.range(0, warmUp + measured).mapToObj(round).toList().subList(warmUp, warmUp + measured);
    }

    /** One round's figure for Federation, and for what it is held against. */
    record Pair(double ours, double theirs) {
        double ratio() {
            return ours / theirs;
        }
    }

    /** The ratio is the median of the rounds' own, and is followed by their range. */
    static void print(String measure, String unit, List<Pair> rounds) {
        List<Double> ratios = rounds.stream().map(Pair::ratio).toList();
        print(
                measure,
                "%s against %s %s: %s (%s to %s)",
                number(median(rounds, Pair::ours)),
                number(median(rounds, Pair::theirs)),
                unit,
                ratio(median(ratios)),
                ratio(Collections.min(ratios)),
                ratio(Collections.max(ratios)));
    }

    /** One line for each measure, with its values at the two sizes. */
    static void printGrowth(Map<String, Double> usual, Map<String, Double> tenfold) {
        usual.forEach((measure, value) -> print(
                measure,
                "%s, then %s: %.2fx",
                number(value),
                number(tenfold.get(measure)),
                tenfold.get(measure) / value));
    }

    static void print(String measure, String format, Object... values) {
        System.out.printf(Locale.ROOT, "%-68s %s%n", measure, String.format(Locale.ROOT, format, values));
    }

    static String number(double value) {
        return BigDecimal.valueOf(value)
                .round(new MathContext(3))
                .stripTrailingZeros()
                .toPlainString();
    }

    private static String ratio(double ratio) {
        return ratio < 0.1 ? "1/" + Math.round(1 / ratio) : String.format(Locale.ROOT, "%.2fx", ratio);
    }
}
