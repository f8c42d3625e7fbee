package dev.federation.server.ops.monitoring;

import dev.federation.api.facts.Resources;

/** Prometheus wants cores where the server counts thousandths. */
final class Units {
    private Units() {}

    static double perUnit(String resource) {
        return resource.equals(Resources.CPU) ? 1000 : 1;
    }
}
