package dev.federation.server.core.scheduling.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.PodTemplate;
import dev.federation.server.core.scheduling.admission.Admission;
import dev.federation.server.core.scheduling.nodefilter.NodeFilters;
import dev.federation.server.support.RandomFacts;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class DeltasTest {
    /** The probes run between the changes too, so that cached results have to be kept current. */
    @Property(tries = 60, seed = "1")
    void aModelBuiltByDeltasEqualsOneBuiltFromAFullSnapshot(@ForAll long seed) {
        Random random = new Random(seed);
        RandomFacts facts = new RandomFacts(random);
        List<PodTemplate> probes = Stream.generate(() ->
                        Yaml.read("ci", facts.job("probe")).podSets().get(0).template())
                .limit(4)
                .toList();
        Map<Fact.Key, Fact> truth = new HashMap<>();
        ClusterModel byDeltas = new ClusterModel();

        for (int step = 0; step < 40; step++) {
            Fact fact = facts.fact();
            if (random.nextInt(4) == 0) {
                truth.remove(fact.key());
                byDeltas.remove(fact.key());
            } else {
                truth.put(fact.key(), fact);
                byDeltas.put(fact);
            }
            ClusterModel whole = TestFacts.model(List.copyOf(truth.values()));

            assertThat(Set.copyOf(byDeltas.facts())).isEqualTo(Set.copyOf(truth.values()));
            assertThat(byDeltas.nodes().resources().used())
                    .isEqualTo(whole.nodes().resources().used());
            assertThat(byDeltas.nodes().resources().allocatable())
                    .isEqualTo(whole.nodes().resources().allocatable());
            probes.forEach(probe -> assertThat(verdict(probe, byDeltas)).isEqualTo(verdict(probe, whole)));
        }
    }

    private static List<Object> verdict(PodTemplate pod, ClusterModel model) {
        NodeFilters filters = new NodeFilters(Admission.admit(pod, model.objects()), model);
        return List.of(
                filters.allFits()
                        .mapToObj(slot -> model.nodes().node(slot).name())
                        .sorted()
                        .toList(),
                filters.explain());
    }
}
