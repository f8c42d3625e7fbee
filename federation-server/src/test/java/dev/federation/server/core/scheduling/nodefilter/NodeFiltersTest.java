package dev.federation.server.core.scheduling.nodefilter;

import static dev.federation.server.support.TestFacts.resources;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.NodeFact;
import dev.federation.api.facts.Taint;
import dev.federation.api.rest.Reason;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.IncomingPod;
import dev.federation.server.support.TestFacts;
import dev.federation.server.support.Yaml;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class NodeFiltersTest {
    private static final ClusterModel CLUSTER = TestFacts.model(List.of(
            node("plain", "cpu=4,pods=10", Map.of("zone", "a", "cores", "4"), false),
            node(
                    "gpu",
                    "cpu=8,pods=10,nvidia.com/gpu=2",
                    Map.of("zone", "b", "cores", "8"),
                    false,
                    new Taint("gpu", "a100", "NoSchedule")),
            node("cordoned", "cpu=4,pods=10", Map.of("zone", "a"), true),
            node("shy", "cpu=1,pods=10", Map.of(), false, new Taint("spot", "", "PreferNoSchedule")),
            node("crowded", "cpu=4,pods=1", Map.of(), false),
            TestFacts.foreignPod("resident", "crowded", 0),
            TestFacts.foreignPod("overcommitted", "shy", 2),
            TestFacts.foreignPod("orphan", "no-such-node", 1)));

    private static NodeFact node(
            String name, String allocatable, Map<String, String> labels, boolean cordoned, Taint... taints) {
        return new NodeFact(name, labels, List.of(taints), cordoned, resources(allocatable));
    }

    private static NodeFilters filters(String requests, String spec) {
        String pod = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: "
                + "[{name: c, image: i, resources: {limits: {%s}}}], %s}}".formatted(requests, spec);
        return new NodeFilters(
                IncomingPod.of(Yaml.read("ci", pod).podSets().get(0).template()), CLUSTER);
    }

    private static String affinity(String terms) {
        return "tolerations: [{key: gpu, operator: Exists}], affinity: {nodeAffinity: "
                + "{requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms + "]}}}";
    }

    static Stream<Arguments> pods() {
        return Stream.of(
                Arguments.of("", "", "plain shy"),
                Arguments.of("cpu: 4", "", "plain"),
                Arguments.of("cpu: 4001m", "", ""),
                Arguments.of("cpu: 0", "", "plain shy"),
                Arguments.of("nvidia.com/gpu: 2", "tolerations: [{key: gpu, value: a100}]", "gpu"),
                Arguments.of("nvidia.com/gpu: 3", "tolerations: [{key: gpu, value: a100}]", ""),
                Arguments.of("nvidia.com/gpu: 1", "tolerations: [{key: gpu, value: h100}]", ""),
                Arguments.of("nvidia.com/gpu: 1", "tolerations: [{key: gpu, operator: Exists, effect: NoExecute}]", ""),
                Arguments.of("example.com/unheard-of: 1", "tolerations: [{operator: Exists}]", ""),
                Arguments.of("", "tolerations: [{operator: Exists}]", "plain gpu cordoned shy"),
                Arguments.of("", "nodeSelector: {zone: a}", "plain"),
                Arguments.of("", "nodeName: shy", "shy"),
                Arguments.of("", affinity("{matchExpressions: [{key: cores, operator: Gt, values: ['4']}]}"), "gpu"),
                Arguments.of(
                        "", affinity("{matchExpressions: [{key: zone, operator: NotIn, values: [a]}]}"), "gpu shy"),
                Arguments.of(
                        "", affinity("{}, {matchFields: [{key: metadata.name, operator: In, values: [shy]}]}"), "shy"));
    }

    @ParameterizedTest
    @MethodSource("pods")
    void aPodFitsExactlyTheseNodes(String requests, String spec, String expected) {
        NodeFilters filters = filters(requests, spec);

        assertThat(IntStream.iterate(filters.nextFit(0), slot -> slot >= 0, slot -> filters.nextFit(slot + 1))
                        .mapToObj(slot -> CLUSTER.nodes().node(slot).name())
                        .collect(Collectors.joining(" ")))
                .isEqualTo(expected);
    }

    @Test
    void eachNodeIsCountedUnderTheFirstFilterThatItFails() {
        assertThat(filters("cpu: 5", "").explain())
                .containsExactly(
                        new Reason("NodeResourcesFit", "Insufficient cpu", 3),
                        new Reason("NodeUnschedulable", "Node is unschedulable", 1),
                        new Reason("NodeResourcesFit", "Too many pods", 1),
                        new Reason("TaintToleration", "Untolerated taint gpu=a100:NoSchedule", 1));
    }

    @Test
    void cachedResultsFollowChangesToTheNodes() {
        ClusterModel cluster = TestFacts.model(List.of(node("n", "pods=1", Map.of(), true)));
        IncomingPod pod = IncomingPod.of(
                Yaml.read("ci", Yaml.pod("p", 0)).podSets().get(0).template());
        assertThat(new NodeFilters(pod, cluster).nextFit(0)).isNegative();

        cluster.put(node("n", "pods=1", Map.of(), false));
        assertThat(new NodeFilters(pod, cluster).nextFit(0)).isZero();

        cluster.remove(new Fact.Key(NodeFact.KIND, "n"));
        cluster.put(node("reuses-the-slot", "pods=1", Map.of(), true));
        assertThat(new NodeFilters(pod, cluster).nextFit(0)).isNegative();
    }
}
