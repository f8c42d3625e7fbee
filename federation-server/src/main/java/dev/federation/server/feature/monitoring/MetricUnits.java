package dev.federation.server.feature.monitoring;

import dev.federation.api.facts.Resources;

/** Prometheus wants cores where the server counts thousandths. */
final class MetricUnits {
    private MetricUnits() {}

    static double perUnit(String resource) {
        return resource.equals(Resources.CPU) ? 1000 : 1;
    }
}
