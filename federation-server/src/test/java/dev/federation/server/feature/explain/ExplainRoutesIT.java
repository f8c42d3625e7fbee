package dev.federation.server.feature.explain;

import static dev.federation.server.support.Yaml.bundle;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.pod;
import static dev.federation.server.support.Yaml.withSpec;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.server.support.Curl;
import dev.federation.server.support.NoBlocking;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.Yaml;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** A fleet of one small ready cluster, one that has never connected, and a dump with two GPU nodes among three. */
@ExtendWith(NoBlocking.class)
class ExplainRoutesIT {
    private static final String DUMP = """
            {"apiVersion": "v1", "kind": "List", "items": [%s, %s, %s,
             {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "passed-over"}},
             {"apiVersion": "v1", "kind": "Namespace",
              "metadata": {"name": "strict", "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}]}
            """.formatted(node("gpu-1", 1), node("cpu-1", 0), node("gpu-7", 1));

    private static final RunningServer SERVER = RunningServer.start("federation.clusters.stale-after=4m");
    private static final Curl API = new Curl(SERVER);
    private static String token;
    private static SocketAgent agent;

    private static String node(String name, int gpus) {
        return """
                {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "%s"},
                 "status": {"allocatable": {"cpu": "8", "pods": "9", "nvidia.com/gpu": "%d"}}}""".formatted(name, gpus);
    }

    @BeforeAll
    static void makeFleet() {
        token = SocketAgent.tokenFor(SERVER, "a-live");
        agent = new SocketAgent(SERVER, token).hello().sync(2, 2);
        API.put("/clusters/b-dump", "");
        API.put("/clusters/b-dump/snapshot", DUMP);
        API.put("/clusters/c-new", "");
    }

    @AfterAll
    static void stop() {
        agent.close();
        SERVER.close();
    }

    private static JsonNode json(String text) {
        return Json.MAPPER.readTree(text);
    }

    @Test
    void aDumpCanFitButIsNeverChosenOrGivenWork() {
        String gpu = pod("p", 1).replace("requests: {cpu: 1}", "limits: {nvidia.com/gpu: 1}");

        Curl.Reply reply = API.post("/namespaces/ci/explain?nodes=true", gpu);

        assertThat(reply.body().get("chosen")).isEmpty();
        assertThat(reply.body().at("/clusters/0")).isEqualTo(json("""
                {"name": "a-live", "state": "Ready", "fits": false, "feasibleNodes": [], "unchecked": [],
                 "reasons": [{"filter": "NodeResourcesFit", "message": "Insufficient nvidia.com/gpu", "nodes": 2}]}
                """));
        assertThat(reply.body().at("/clusters/1")).isEqualTo(json("""
                {"name": "b-dump", "state": "Offline", "fits": true, "feasibleNodes": ["gpu-1", "gpu-7"],
                 "unchecked": [], "reasons": [],
                 "excluded": [{"filter": "NodeResourcesFit", "message": "Insufficient nvidia.com/gpu", "nodes": 1}]}
                """));
        assertThat(API.put("/namespaces/dump/workloads/p", gpu).text("/message"))
                .isEqualTo(reply.text("/message"))
                .contains("b-dump: Cluster is Offline");
    }

    @Test
    void explainingChangesNothingAndNamesNodesOnlyOnRequest() {
        Curl.Reply reply = API.post("/namespaces/ci/explain", pod("p", 2));

        assertThat(reply.text("/chosen/0")).isEqualTo("a-live");
        assertThat(reply.body().at("/clusters/0").has("feasibleNodes")).isFalse();
        assertThat(API.get("/clusters/a-live").text("/used/cpu")).isEqualTo("0");
        assertThat(API.get("/namespaces/ci/workloads").each("name")).isEmpty();
    }

    @Test
    void aQueuedWorkloadIsExplainedAsItsManifestIs() {
        String path = "/namespaces/queued/workloads/p";
        assertThat(API.get(path + "/explain").status()).isEqualTo(404);
        API.put(path, pod("p", 3));

        assertThat(API.get(path + "/explain?nodes=true").body())
                .isEqualTo(API.post("/namespaces/queued/explain?nodes=true", pod("p", 3))
                        .body());

        API.post(path + "/cancel", "");
        Curl.Reply cancelled = API.get(path + "/explain");
        assertThat(cancelled.status()).isEqualTo(409);
        assertThat(cancelled.text("/detail")).contains("is Failed, and is not waiting for room");
    }

    @Test
    void theSelectorAndThePodThatFindsNoNodeAreNamed() {
        Curl.Reply reply = API.post(
                "/namespaces/ci/explain?clusterSelector=federation.dev/cluster=a-live",
                bundle(pod("p", 1), deployment("web", 3, 2)));

        assertThat(reply.text("/clusters/0/pod")).isEqualTo("pod 3 of 3 of Deployment web");
        assertThat(reply.text("/clusters/1/reasons/0/filter")).isEqualTo("ClusterSelector");
    }

    @Test
    void theLevelOfADumpsNamespaceIsJudged() {
        Curl.Reply reply = API.post("/namespaces/strict/explain", pod("p", 1));

        assertThat(reply.text("/clusters/1/reasons/0/filter")).isEqualTo("PodSecurity");
        assertThat(reply.text("/clusters/1/reasons/0/message")).contains("\"restricted\"", "runAsNonRoot != true");
    }

    @Test
    void whatCannotBeJudgedIsListed() {
        String manifest = bundle(withSpec(pod("p", 1), """
                schedulerName: volcano, serviceAccountName: builder, resourceClaims: [{name: gpu}],
                volumes: [{name: a, secret: {secretName: outside}}, {name: b, configMap: {name: inside}},
                 {name: c, secret: {secretName: maybe, optional: true}}]"""), Yaml.configMap("inside", "x"));

        assertThat(API.post("/namespaces/strict/explain", manifest)
                        .body()
                        .at("/clusters/1/unchecked")
                        .toString())
                .contains("resourceClaims", "schedulerName volcano", "ServiceAccount builder", "Secret outside")
                .doesNotContain("inside", "maybe");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            b-dump  | {"items": [                     | 400 | not valid JSON at line 1
            b-dump  | kind: List                      | 400 | kubectl get
            b-dump  | {"kind": "Node"}                | 422 | no list of items
            b-dump  | ''                              | 422 | no list of items
            b-dump  | [1]                             | 422 | no list of items
            b-dump  | {"items": [{"kind": "Node"}]}   | 422 | items[0]
            b-dump  | {"items": [{"kind": "Node", "metadata": {"name": "n"}, \
                       "status": {"allocatable": {"cpu": "x"}}}]} | 422 | items[0].status.allocatable
            a-live  | {"items": []}                   | 409 | has an agent
            unknown | {"items": []}                   | 404 | No cluster
            """)
    void aBadDumpIsRefusedAndChangesNothing(String cluster, String body, int status, String detail) {
        Curl.Reply reply = API.put("/clusters/" + cluster + "/snapshot", body);

        assertThat(reply.status()).isEqualTo(status);
        assertThat(reply.text("/detail")).contains(detail);
        assertThat(API.get("/clusters").each("nodes")).containsExactly("2", "3", "0");
    }

    @Test
    void aDumpSurvivesARestart() {
        SERVER.restart();
        agent = new SocketAgent(SERVER, token).hello().sync(2, 2);

        assertThat(Stream.of("/state", "/nodes").map(API.get("/clusters/b-dump")::text))
                .containsExactly("Offline", "3");
    }
}
