package dev.federation.server.feature.monitoring;

import java.util.Locale;

/** Spells an enum's value as a metric's label. */
final class MetricLabels {
    private MetricLabels() {}

    static String of(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }
}
