package dev.federation.server.core.placement;

import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.server.core.story.Story;
import dev.federation.server.support.TestFacts;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StrategiesTest {
    private final Story story = new Story();

    private List<String> place(int pods, int cpus, String placement) {
        return IntStream.range(0, pods)
                .mapToObj(i -> {
                    story.submit("p" + i, pod("p" + i, cpus), placement(placement));
                    return story.where("p" + i);
                })
                .toList();
    }

    @Test
    void leastLoadedGoesByShareAndCountsWhatIsInFlight() {
        story.join("large", 12);
        story.join("small", 4);

        assertThat(place(5, 1, "strategy: LeastLoaded")).containsExactly("large", "small", "large", "large", "small");
    }

    @Test
    void packFillsTheFullestClusterFirst() {
        story.join("a", 4);
        story.join("b", 4).add(TestFacts.foreignPod("resident", "n0", 2));

        assertThat(place(4, 1, "strategy: Pack")).containsExactly("b", "b", "a", "a");
    }

    @Test
    void barePodsSpillFromAFullTierToTheNextAndThenToTheRest() {
        Map.of("own-1", "own", "own-2", "own", "cheap", "spot", "any", "other").forEach((name, site) -> {
            story.register(name, Map.of("site", site), List.of(), false);
            story.connect(name, TestFacts.nodes(2));
        });

        assertThat(place(9, 1, "prefer: [{matchLabels: {site: own}}, {matchLabels: {site: spot}}]"))
                .containsExactly("own-1", "own-2", "own-1", "own-2", "cheap", "cheap", "any", "any", "-");
    }
}
