package dev.federation.server.ops.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.server.ops.settings.HeapBudget.Part;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HeapBudgetTest {
    private static final long MIB = 1 << 20;
    private static final long FILES = 1 << 20;

    @Test
    void aLimitThatIsRaisedTakesItsMemoryFromThoseThatAreNotSet() {
        HeapBudget defaults = HeapBudget.of(1024 * MIB, FILES, Map.of());
        HeapBudget raised = HeapBudget.of(1024 * MIB, FILES, Map.of(Part.STREAMS, 10_000L));

        assertThat(raised.streams()).isEqualTo(10_000).isGreaterThan(defaults.streams());
        assertThat(sum(raised)).isBetween(sum(defaults) - MIB, sum(defaults));
    }

    @Test
    void aLimitThatTheHeapCannotBearStopsTheStart() {
        assertThatThrownBy(() -> HeapBudget.of(256 * MIB, FILES, Map.of(Part.STREAMS, 8192L)))
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll("256 MiB", "federation.limits.streams=8192", "-Xmx");
        assertThatThrownBy(() -> HeapBudget.of(256 * MIB, FILES, Map.of(Part.BODIES, 256 * MIB)))
                .hasMessageContaining("federation.limits.body-memory=256Mi");
    }

    @Test
    void aSmallHeapGetsLimitsThatLeaveMostOfItToTheServer() {
        HeapBudget small = HeapBudget.of(72 * MIB, FILES, Map.of());

        assertThat(sum(small)).isLessThan(72 * MIB / 3);
        assertThat(small.requests()).isGreaterThan(10);
    }

    @Test
    void streamsLeaveFilesForOtherConnections() {
        assertThat(HeapBudget.of(1024 * MIB, 4096, Map.of()).streams()).isEqualTo(2048);
        assertThatThrownBy(() -> HeapBudget.of(1024 * MIB, 4096, Map.of(Part.STREAMS, 3000L)))
                .hasMessageContaining("ulimit -n");
    }

    private static long sum(HeapBudget budget) {
        return (budget.streams() + budget.requests()) * HeapBudget.BYTES_PER_REQUEST
                + budget.workloadBytes()
                + budget.bodyBytes()
                + budget.snapshotBytes();
    }
}
