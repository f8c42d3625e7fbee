package dev.federation.server.feature.monitoring;

import java.util.Locale;

/** Label values. */
final class MetricLabels {
    private MetricLabels() {}

    static String of(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }
}
