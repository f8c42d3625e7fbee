package dev.federation.server.core.scheduling.nodefilter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.Taint;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** After any changes, the filters must agree with those of a model that is built afresh. */
class IndexesTest {

    private static final List<String> RULES = List.of(
            "nodeSelector: {zone: z1}",
            "tolerations: [{key: t0, operator: Exists}]",
            "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
                    + "[{matchExpressions: [{key: zone, operator: NotIn, values: [z0, z2]}]}]}}}",
            "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                    + "[{topologyKey: host, labelSelector: {matchLabels: {app: web}}}]}}",
            "topologySpreadConstraints: [" + spread("zone", 1) + "]",
            "topologySpreadConstraints: [" + spread("zone", 2) + ", " + spread("host", 1) + "]");

    private final Random random = new Random(1);

    @Test
    void afterAnyChangesAndAnyAssumedPodsTheSameNodesFitForTheSameReasons() {
        List<IncomingPod> pods = RULES.stream()
                .map(rule -> Yaml.read("ci", Yaml.withSpec(Yaml.deployment("web", 1, 3), rule)))
                .map(bundle -> IncomingPod.of(bundle.podSets().get(0).template()))
                .toList();
        ClusterModel model = new ClusterModel();
        int assumed = 0;
        for (int round = 0; round < 120; round++) {
            IntStream.range(0, 40).forEach(i -> change(model, pods));
            IncomingPod pod = pods.get(round % pods.size());
            NodeFilters filters = new NodeFilters(pod, model);
            for (int replica = 0; replica < 6; replica++) {
                ClusterModel fresh = TestFacts.model(model.facts());
                NodeFilters expected = new NodeFilters(pod, fresh);
                List<String> fitting =
                        names(IntStream.range(0, fresh.nodes().end()).filter(expected::fits), fresh);

                assertThat(names(filters.allFits(), model)).isEqualTo(fitting);
                assertThat(filters.explain()).isEqualTo(expected.explain());
                if (!fitting.isEmpty()) {
                    String node = fitting.get(random.nextInt(fitting.size()));
                    model.put(new PodFact(
                            "ci/p" + random.nextInt(300) + "-" + ++assumed, node, pod.shape(), 0, null, false));
                    filters.addPod(model.nodes().slotOf(node));
                }
            }
        }
        assertThat(assumed).isGreaterThan(400);
    }

    private void change(ClusterModel model, List<IncomingPod> pods) {
        String node = "n" + random.nextInt(200);
        switch (random.nextInt(6)) {
            case 0 -> model.remove(new Fact.Key(NodeFact.KIND, node));
            case 1 ->
                model.pods().stream()
                        .map(PodFact::key)
                        .min(Comparator.comparing(Fact.Key::id))
                        .ifPresent(model::remove);
            case 2 ->
                model.put(new PodFact(
                        "ci/p" + random.nextInt(300),
                        node,
                        pods.get(random.nextInt(pods.size())).shape(),
                        0,
                        null,
                        random.nextInt(9) == 0));
            default ->
                model.put(new NodeFact(
                        node,
                        random.nextInt(9) == 0 ? Map.of() : Map.of("host", node, "zone", "z" + random.nextInt(3)),
                        random.nextInt(4) == 0
                                ? List.of(new Taint("t" + random.nextInt(2), "", Taint.NO_SCHEDULE))
                                : List.of(),
                        random.nextInt(20) == 0,
                        TestFacts.resources("pods=110,cpu=" + (1 + random.nextInt(16)))));
        }
    }

    private static List<String> names(IntStream slots, ClusterModel model) {
        return slots.mapToObj(slot -> model.nodes().node(slot).name()).sorted().toList();
    }

    private static String spread(String key, int maxSkew) {
        return """
                {topologyKey: %s, maxSkew: %d, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor,
                 labelSelector: {matchLabels: {app: web}}}""".formatted(key, maxSkew);
    }
}
