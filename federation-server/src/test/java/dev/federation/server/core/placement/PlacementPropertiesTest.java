package dev.federation.server.core.placement;

import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.PodFact;
import dev.federation.api.manifest.Bundle;
import dev.federation.api.model.projection.FactSource;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus.State;
import dev.federation.server.core.scheduling.CycleState;
import dev.federation.server.core.scheduling.explain.Explainer;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import dev.federation.server.core.scheduling.request.Variants;
import dev.federation.server.core.story.ScriptedMember;
import dev.federation.server.core.story.Story;
import dev.federation.server.support.RandomFacts;
import dev.federation.server.support.Stored;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.statistics.Statistics;

/** A few tries of each property. {@link PlacementPropertiesIT} runs many more. */
class PlacementPropertiesTest {
    private static final List<String> PLACEMENTS = List.of(
            "",
            "strategy: LeastLoaded",
            "strategy: Pack",
            "prefer: [{matchLabels: {federation.dev/cluster: c}}]",
            "serviceAffinity: {labels: [zone]}",
            "clusterSelector: {matchLabels: {federation.dev/cluster: b}}");

    @Property(tries = 8, seed = "2")
    void explainChoosesWhereASubmissionGoes(@ForAll long seed) {
        Random random = new Random(seed);
        RandomFacts facts = new RandomFacts(random);
        Story story = new Story();
        List<ScriptedMember> members =
                Stream.of("a", "b", "c").map(name -> story.join(name)).toList();
        members.forEach(member -> member.add(
                Stored.inCi(FactSource.SERVICES, "s", "spec: {selector: {app: a0}}"), facts.node(), facts.node()));

        for (int i = 0; i < 12; i++) {
            members.get(random.nextInt(3)).add(facts.fact());
            String manifest =
                    Yaml.bundle(facts.job("j" + i), placement(PLACEMENTS.get(random.nextInt(PLACEMENTS.size()))));
            Bundle bundle = Yaml.read("ci", manifest);
            PlacementRequest request = PlacementRequest.hypothetical(
                    "ci", bundle.placement(), bundle.podSets(), bundle.services(), List.of(), Set.of());
            PlacementQueries queries = story.questions();
            PlacementQueries.Preview preview =
                    queries.preview(QueuedWorkload.hypothetical(request, Variants.NONE), new CycleState());
            String chosen = preview.chosen().stream().findFirst().orElse("-");
            Explainer explainer = preview.explainer();
            List<String> fitting = queries.clusterNames().stream()
                    .filter(name -> queries.ask(explainer, name, false, List.of(), new CycleState())
                            .orElseThrow()
                            .verdict()
                            .fits())
                    .toList();

            story.submit("j" + i, manifest);

            assertThat(story.where("j" + i)).isEqualTo(chosen).isIn(fitting.isEmpty() ? List.of("-") : fitting);
            Statistics.collect(fitting.isEmpty());
        }
        Statistics.coverage(coverage -> {
            coverage.check(true).percentage(share -> share > 10);
            coverage.check(false).percentage(share -> share > 10);
        });
    }

    /**
     * One-CPU pods are submitted, bound wherever there is room, lost, finished and deleted, across resyncs and
     * restarts. After each step, the room in use is exactly the pods that placed Jobs should have, and nothing waits
     * that fits.
     */
    @Property(tries = 12, seed = "3")
    void noOrderOfEventsCountsRoomTwiceOrNotAtAll(@ForAll long seed) {
        World world = new World(new Random(seed));
        for (int step = 0; step < 50; step++) {
            world.step(step);

            int wanted = world.placed().stream().mapToInt(world.sizes::get).sum();
            assertThat(world.story.cluster("a").used()).containsEntry("cpu", String.valueOf(wanted));
            assertThat(world.sizes.keySet().stream()
                            .filter(name -> world.story.where(name).equals("-"))
                            .map(world.sizes::get))
                    .allMatch(size -> wanted + size > World.CPUS);
        }
    }

    /** One cluster of three nodes with three CPUs each, and the truth about its pods. */
    private static final class World {
        static final int CPUS = 9;

        final Story story = new Story();
        /** The Jobs that have not ended, and how many pods each should have. */
        final Map<String, Integer> sizes = new TreeMap<>();

        private final Map<String, List<PodFact>> bound = new TreeMap<>();
        private final Random random;
        private ScriptedMember member = story.join("a", 3, 3, 3);

        World(Random random) {
            this.random = random;
        }

        List<String> placed() {
            return sizes.keySet().stream()
                    .filter(name -> story.where(name).equals("a"))
                    .toList();
        }

        void step(int step) {
            List<String> placed = placed();
            int action = placed.isEmpty() ? 0 : random.nextInt(12);
            if (action < 3) {
                sizes.put("j" + step, 1 + random.nextInt(4));
                story.submit("j" + step, job("j" + step, sizes.get("j" + step), 1));
                return;
            }
            String name = placed.get(random.nextInt(placed.size()));
            List<PodFact> pods = bound.computeIfAbsent(name, unused -> new ArrayList<>());
            switch (action) {
                case 3 -> member.reports(name, Report.Start.WAITING, State.PENDING);
                case 4 -> pods.stream().findFirst().ifPresent(lost -> member.remove(pods.remove(0)));
                case 5 -> end(name, member.progress(name, Report.Start.BOUND, State.SUCCEEDED));
                case 6 -> delete(name);
                case 7 -> reconnect();
                default -> bind(name, pods, step);
            }
        }

        private void bind(String name, List<PodFact> pods, int step) {
            String node = "n" + random.nextInt(3);
            if (pods.size() < sizes.get(name)
                    && all().filter(pod -> pod.node().equals(node)).count() < 3) {
                pods.add(member.podOf(name, step, node));
                member.add(pods.get(pods.size() - 1));
            }
        }

        private void delete(String name) {
            Report removed = new Report.Ended(member.delegation(name).attempt(), Report.Ending.REMOVED);
            story.delete(name, false);
            end(name, removed);
        }

        private void end(String name, Report report) {
            sizes.remove(name);
            member.delta(
                    List.of(), bound.remove(name).stream().map(PodFact::key).toList(), report);
        }

        private void reconnect() {
            if (random.nextBoolean()) {
                member.disconnect();
            } else {
                story.restart(Duration.ZERO, false);
            }
            member = story.connect(
                    "a", Stream.concat(TestFacts.nodes(3, 3, 3).stream(), all()).toList());
        }

        private Stream<PodFact> all() {
            return bound.values().stream().flatMap(List::stream);
        }
    }
}
