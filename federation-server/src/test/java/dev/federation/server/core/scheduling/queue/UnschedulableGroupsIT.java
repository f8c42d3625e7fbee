package dev.federation.server.core.scheduling.queue;

import org.junit.jupiter.api.Test;

/** The full-length run of the comparison in {@link UnschedulableGroupsTest}. */
class UnschedulableGroupsIT {
    @Test
    void aGroupedQueuePlacesTheSameInTheSameOrderAsOneThatWatchesEveryClass() {
        UnschedulableGroupsTest.assertGroupingChangesNoPlacement(40);
    }
}
