package dev.federation.server.feature.monitoring;

import dev.federation.api.facts.Resources;

/** Converts amounts to Prometheus's base units: the server counts CPU in millicores, and metrics show cores. */
final class MetricUnits {
    private MetricUnits() {}

    static double perUnit(String resource) {
        return resource.equals(Resources.CPU) ? 1000 : 1;
    }
}
