package dev.federation.server.core.placement;

import org.junit.jupiter.api.Test;

/** The full-size run of the backlog in {@link FairnessTest}. */
class FairnessIT {
    @Test
    void tenThousandQueuedJobsDoNotHoldBackAnotherNamespacesFirst() {
        new FairnessTest().assertAnotherNamespaceOvertakes(10_000);
    }
}
