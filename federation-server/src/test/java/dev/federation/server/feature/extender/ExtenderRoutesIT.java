package dev.federation.server.feature.extender;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.server.support.Curl;
import dev.federation.server.support.NoBlocking;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

@ExtendWith(NoBlocking.class)
class ExtenderRoutesIT {
    private static final AtomicInteger TESTS = new AtomicInteger();

    private final RunningServer server = RunningServer.shared();
    private final Curl api = new Curl(server);
    private final String ready = "extended-" + TESTS.incrementAndGet();
    private final SocketAgent agent = SocketAgent.join(server, ready, 2, 4);

    @AfterEach
    void hangUp() {
        agent.close();
    }

    private static String node(String name, String type, String cluster) {
        return "{\"metadata\": {\"name\": \"%s\", \"labels\": {\"type\": \"%s\", \"clusterID\": \"%s\"}}}"
                .formatted(name, type, cluster);
    }

    /** The pod's own node selector is for virtual nodes, and matches no real one. */
    private JsonNode filter(int cpus, String annotation) {
        api.put("/clusters/unready", "");
        Curl.Reply reply = api.post("/extender/filter", """
                {"Pod": {"metadata": {"name": "p", "namespace": "ci", "annotations": {"clusterSelector": %s}},
                  "spec": {"nodeSelector": {"type": "virtual-kubelet"},
                   "containers": [{"name": "c", "resources": {"requests": {"cpu": "%d"}}}]}},
                 "Nodes": {"items": [%s]}}""".formatted(
                        Json.MAPPER.writeValueAsString(annotation),
                        cpus,
                        String.join(
                                ",",
                                node("ordinary", "metal", "unready"),
                                node("foreign", "virtual-kubelet", "unregistered"),
                                node("ready", "virtual-kubelet", ready),
                                node("unready", "virtual-kubelet", "unready"))));
        assertThat(reply.status()).isEqualTo(200);
        return reply.body();
    }

    private static List<String> passed(JsonNode result) {
        return result.at("/Nodes/items")
                .valueStream()
                .map(node -> node.at("/metadata/name").asString())
                .toList();
    }

    @Test
    void onlyVirtualNodesOfRegisteredClustersAreJudged() {
        JsonNode result = filter(4, null);

        assertThat(passed(result)).containsExactly("ordinary", "foreign", "ready");
        assertThat(result.get("FailedAndUnresolvableNodes").toString())
                .isEqualTo("{\"unready\":\"cluster unready: Cluster is Pending, not Ready\"}");
    }

    @Test
    void aPodThatFitsNoRealNodeIsRefusedInTheClustersName() {
        assertThat(filter(5, null).at("/FailedAndUnresolvableNodes/ready").asString())
                .isEqualTo("cluster " + ready + ": Insufficient cpu (2 nodes)");
    }

    @Test
    void theAnnotationsRulesChooseAmongTheRealNodes() {
        String onSmallNode = "{\"nodeSelector\": {\"kubernetes.io/hostname\": \"n0\"}}";

        assertThat(passed(filter(2, onSmallNode))).contains("ready");
        assertThat(passed(filter(3, onSmallNode))).doesNotContain("ready");
    }

    @Test
    void anUnreadableAnnotationFitsNoMemberAndLeavesOtherNodesAlone() {
        JsonNode result = filter(1, "{oops");

        assertThat(passed(result)).containsExactly("ordinary", "foreign");
        assertThat(result.at("/FailedAndUnresolvableNodes/ready").asString())
                .contains("clusterSelector", "not valid JSON");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{", "[]", "{\"Pod\": {}, \"NodeNames\": [\"a\"]}"})
    void aBadRequestIsStillAnsweredWith200(String body) {
        Curl.Reply reply = api.post("/extender/filter", body);

        assertThat(reply.status()).isEqualTo(200);
        assertThat(reply.text("/Error")).startsWith("federation: the request ");
    }
}
