package dev.federation.lab.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Each real fault once, over 300 submissions. */
class FaultsIT extends UnderFaults {
    @Test
    void nothingAcknowledgedIsLostNothingIsCreatedTwiceAndNothingRunningIsDeleted() throws Throwable {
        during(installation::killTheActiveServer);
        during(installation::killTheAgents);
        during(installation::killTheDatabase);
        during(installation::freezeTheActiveServerPastItsLease);
        during(installation::swallowTraffic);
        during(installation::restartTheActiveServer);

        assertThat(acknowledged).hasSize(300);
        assertThePromisesHeld();
    }
}
