package dev.federation.server.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodShape;
import dev.federation.api.facts.Resources;
import dev.federation.api.rest.ClusterView;
import dev.federation.api.rest.Phase;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.Yaml;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ClusterTotalsTest {
    private final Story story = new Story();
    private final ScriptedMember east = story.join("east");

    @Test
    void theTotalsAreAsBeforeOnceHugeNodesAndPodsHaveLeft() {
        east.add(node("small", 3001), pod("small", "small", 7));
        ClusterView before = story.cluster("east");

        for (String name : List.of("a", "b", "c")) {
            east.add(node(name, Long.MAX_VALUE), pod(name, name, Long.MAX_VALUE - 1));
        }
        assertThat(story.cluster("east").allocatable()).containsEntry(Resources.CPU, Long.MAX_VALUE + "m");
        assertThat(story.cluster("east").used()).containsEntry(Resources.CPU, Long.MAX_VALUE + "m");
        for (String name : List.of("a", "b", "c")) {
            east.remove(node(name, 0));
            east.remove(pod(name, name, 0));
        }

        assertThat(story.cluster("east").allocatable()).isEqualTo(before.allocatable());
        assertThat(story.cluster("east").used()).isEqualTo(before.used());
    }

    @Test
    void aLargeTotalIsRightToTheLastUnit() {
        east.add(node("huge", 1L << 60), node("small", 3), pod("large", "huge", (1L << 59) + 1));

        assertThat(story.cluster("east").allocatable()).containsEntry(Resources.CPU, ((1L << 60) + 3) + "m");
        assertThat(story.cluster("east").used()).containsEntry(Resources.CPU, ((1L << 59) + 1) + "m");
    }

    @Test
    void hugePodsKeepANodeFullUntilTheLastHasLeft() {
        List<PodFact> huge = IntStream.range(0, 4)
                .mapToObj(i -> pod("huge" + i, "only", Long.MAX_VALUE))
                .toList();
        east.add(node("only", 1L << 60));
        huge.forEach(east::add);
        story.submit("job", Yaml.job("job", 1, 1));

        for (PodFact pod : huge) {
            assertThat(story.phase("job")).isEqualTo(Phase.PENDING);
            east.remove(pod);
        }
        assertThat(story.where("job")).isEqualTo("east");
    }

    private static NodeFact node(String name, long cpuMillis) {
        Resources room = new Resources(Map.of(Resources.CPU, cpuMillis, Resources.PODS, 110L));
        return new NodeFact(name, Map.of(), List.of(), false, room);
    }

    private static PodFact pod(String name, String node, long cpuMillis) {
        Resources requests = new Resources(Map.of(Resources.CPU, cpuMillis));
        PodShape shape = new PodShape("other", Map.of(), requests, List.of(), List.of(), List.of());
        return new PodFact("other/" + name, node, shape, 0, null, false);
    }
}
