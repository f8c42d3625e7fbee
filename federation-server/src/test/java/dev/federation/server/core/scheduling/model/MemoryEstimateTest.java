package dev.federation.server.core.scheduling.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.Fact;
import dev.federation.server.support.TestFacts;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MemoryEstimateTest {
    private static final long MIB = 1 << 20;

    @Test
    void fiveThousandNodesWithThirtyPodsEachFitInAQuarterOfASmallHeap() {
        ClusterModel model = TestFacts.model(TestFacts.nodes(new int[5000]));
        IntStream.range(0, 150_000).forEach(i -> model.put(TestFacts.foreignPod("p" + i, "n" + i % 5000, i % 100)));

        assertThat(model.excess(List.of(), 60 * MIB)).isEmpty();
        assertThat(model.excess(List.of(), 20 * MIB)).get().asString().contains("limit of 20 MiB");
    }

    @Test
    void whatIsReplacedOrRemovedNoLongerCounts() {
        ClusterModel model = new ClusterModel();
        for (int i = 0; i < 1000; i++) {
            List<Fact> facts = List.of(
                    TestFacts.node("n", i),
                    TestFacts.foreignPod("p", "n", i),
                    TestFacts.foreignPod("q", "n", i),
                    TestFacts.memberWith("Kind" + i));
            facts.forEach(model::put);
            if (i % 2 == 1) {
                facts.forEach(fact -> model.remove(fact.key()));
            }
        }

        assertThat(model.excess(List.of(), 1000)).isEmpty();
        assertThat(model.excess(List.of(), 300))
                .as("the member's own fact stays")
                .isPresent();
    }
}
