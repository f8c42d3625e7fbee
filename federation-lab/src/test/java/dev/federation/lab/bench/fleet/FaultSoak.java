package dev.federation.lab.bench.fleet;

import dev.federation.api.text.Durations;
import dev.federation.lab.e2e.fleet.UnderFaults;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** Repeats faults for {@code -Dsoak}. It runs only when it is named, with {@code -Dit.test=FaultSoak}. */
class FaultSoak extends UnderFaults {
    /** Only the faults that servers and agents live through, since a new process would hide a leak. */
    @Test
    void heapThreadsAndConnectionsStayFlat() throws Throwable {
        Instant end = Instant.now().plus(Durations.parse(System.getProperty("soak", "20m")));
        Footprints footprints = new Footprints(installation);
        while (Instant.now().isBefore(end)) {
            during(installation::killTheDatabase);
            during(installation::freezeTheActiveServerPastItsLease);
            during(installation::swallowTraffic);
            assertThePromisesHeld();
            footprints.measure(acknowledged.size());
        }
        footprints.assertFlat();
    }
}
