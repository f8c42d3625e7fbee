package dev.federation.server.feature.monitoring;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.stream.LongStream;

/** The upper bounds of the histograms' buckets. */
final class HistogramBuckets {
    /** For what the server computes or commits. */
    static final Duration[] STEPS = LongStream.of(
                    25, 50, 100, 250, 500, 1_000, 2_500, 5_000, 10_000, 25_000, 50_000, 100_000, 250_000, 500_000,
                    1_000_000, 5_000_000)
            .mapToObj(micros -> Duration.of(micros, ChronoUnit.MICROS))
            .toArray(Duration[]::new);

    /** For what a workload waits for. */
    static final Duration[] WAITS = LongStream.of(
                    25,
                    50,
                    100,
                    250,
                    500,
                    1_000,
                    2_500,
                    5_000,
                    10_000,
                    30_000,
                    60_000,
                    300_000,
                    900_000,
                    3_600_000,
                    14_400_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private HistogramBuckets() {}
}
