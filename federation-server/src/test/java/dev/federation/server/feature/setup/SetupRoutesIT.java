package dev.federation.server.feature.setup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.server.support.Curl;
import dev.federation.server.support.NoBlocking;
import dev.federation.server.support.RunningServer;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

@ExtendWith(NoBlocking.class)
class SetupRoutesIT {
    /** No workload is submitted here, so no check ever runs. */
    private static final String ALLOWED = "federation.checks.allowed-hosts=127.0.0.1";

    private static final String SECRET = "whsec_" + Base64.getEncoder().encodeToString(new byte[32]);

    private static RunningServer server;
    private static Curl api;

    @BeforeAll
    static void start() {
        server = RunningServer.start(ALLOWED);
        api = new Curl(server);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void anExportSetsAnEmptyServerUpTheSameWay() {
        try (RunningServer first = RunningServer.start(ALLOWED)) {
            Curl source = new Curl(first);
            source.put("/clusters/copy-b", "{\"cordoned\": true, \"weight\": 0}");
            source.put("/clusters/copy-a", """
                    {"labels": {"z": "n", "a": ""}, "taints": [{"key": "spot", "effect": "NoSchedule"}],
                     "scalableNodes": [{"count": 0, "allocatable": {"cpu": 1.5, "memory": "1024Mi"}}]}""");
            source.put("/namespaces/copy-plain", "{}");
            source.put("/namespaces/copy", """
                    {"quota": {"requests.cpu": 2}, "weight": 3, "clusterSelector": "z=n,!spot,env in (b,a)"}""");
            source.put("/namespaces/copy-unset/checks/errors", """
                    {"url": "http://127.0.0.1:1", "type": "prometheus", "query": "up", "headers": null,
                     "threshold": {"value": 1.0, "operator": "<"}}""");
            JsonNode export = source.get("/setup").body();

            assertThat(export.findValuesAsString("kind"))
                    .containsExactly("List", "Cluster", "Cluster", "Namespace", "Namespace", "Check");
            assertThat(results(source.post("/setup", export.toString()))).containsOnly("unchanged");
            assertThat(apply(export.toString())).hasSize(5).containsOnly("created");
            assertThat(exported("copy")).isEqualTo(export.get("items").toString());
            assertThat(apply(export.toString())).containsOnly("unchanged");
        }
    }

    @Test
    void aFieldThatIsTakenOutGoesBackToItsDefault() {
        apply(manifest("Cluster", "name: full, labels: {a: b}", """
                        weight: 2, taints: [{key: k, effect: NoSchedule}],
                        scalableNodes: [{count: 1, allocatable: {cpu: 1}}]""")
                + manifest("Namespace", "name: full", "quota: {cpu: 1}, weight: 2, clusterSelector: a=b")
                + manifest("Check", "name: full", "type: external, required: true"));

        assertThat(apply(manifest("Cluster", "name: full", "")
                        + manifest("Namespace", "name: full", "")
                        + manifest("Check", "name: full", "type: external")))
                .containsExactly("labels scalableNodes taints weight", "clusterSelector quota weight", "required");

        JsonNode cluster = api.get("/clusters/full").body();
        assertThat(cluster.get("labels").propertyNames()).containsExactly("federation.dev/cluster");
        assertThat(cluster.get("taints")).isEmpty();
        assertThat(cluster.get("scalableNodes")).isEmpty();
        assertThat(api.get("/namespaces/full").body()).isEqualTo(Json.MAPPER.readTree("""
                {"name": "full", "quota": {}, "weight": 1, "usage": {}, "waiting": 0}"""));
        assertThat(api.get("/namespaces/default/checks/full").text("/required")).isEqualTo("false");
    }

    @Test
    void aDrainAndAnAgentsTokenOutlastAManifestThatDoesNotMentionThem() {
        apply(manifest("Cluster", "name: drained", ""));
        Curl agent = new Curl(
                server,
                server.issueToken("{\"role\": \"agent\", \"cluster\": \"drained\"}")
                        .get("token")
                        .asString());
        api.post("/clusters/drained/drain", "");

        assertThat(apply(manifest("Cluster", "name: drained", "weight: 5"))).containsExactly("weight");
        assertThat(api.get("/clusters/drained").text("/cordoned")).isEqualTo("true");
        assertThat(agent.get("/whoami").status()).isEqualTo(200);
        assertThat(apply(manifest("Cluster", "name: drained", "weight: 5, cordoned: false")))
                .containsExactly("cordoned");
    }

    @Test
    void aHiddenSecretKeepsItsValue() {
        String check = "type: http, url: 'http://127.0.0.1:1/%s', secret: '%s', headers: {Authorization: '%s'}";
        String identity = "name: hidden, namespace: hidden";
        String hidden = manifest("Check", identity, check.formatted("b", "(hidden)", "(hidden)"));
        assertThat(api.post("/setup", hidden).text("/detail")).contains("spec.secret", "FEDCTL_SECRET__HIDDEN__HIDDEN");
        apply(manifest("Check", identity, check.formatted("a", SECRET, "Bearer sesame")));

        assertThat(exported("hidden")).contains("Authorization").doesNotContain("whsec_", "sesame");
        assertThat(apply(hidden)).containsExactly("url");
        assertThat(apply(manifest("Check", identity, check.formatted("b", SECRET, "Bearer sesame"))))
                .containsExactly("unchanged");
        assertThat(apply(manifest("Check", identity, check.formatted("b", "(hidden)", "Bearer other"))))
                .containsExactly("headers");
        assertThat(api.put("/namespaces/hidden/checks/hidden", """
                                {"type": "http", "url": "http://127.0.0.1:1", "secret": "%s",
                                 "headers": {"Authorization": "(hidden)"}}""".formatted(SECRET))
                        .text("/detail"))
                .contains("headers.Authorization: is the placeholder");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            Cluster   | name: x               | wieght: 1                 | (Cluster x, line 10): spec.wieght: unknown
            Cluster   | name: x, lables: {}   | weight: 1                 | line 9): metadata.lables: unknown
            Cluster   | name: x               | state: Ready              | spec.state: unknown
            Cluster   | name: X               | weight: 1                 | metadata.name:
            Cluster   | name: x, labels: {a: 1} | weight: 1               | metadata.labels.a: must be a string
            Cluster   | name: x               | taints: [{key: a}]        | spec.taints[0].effect: is required
            Cluster   | name: innocent        | weight: 1                 | a duplicate of document 1
            Cluster   | name: x               | weight: 1, weight: 2      | line 10: a key is repeated
            Namespace | name: x               | quota: {cpu: lots}        | spec.quota.cpu:
            Namespace | name: x, labels: {}   | weight: 1                 | metadata.labels: unknown
            Namespace | name: x               | clusterSelector: {a: b}   | spec.clusterSelector.a:
            Check     | name: x               | required: true            | spec.type: is required
            Check     | name: x               | type: external, requird: y | line 10): spec.requird: unknown
            Check     | name: x               | type: http, url: 'http://other.test' | spec.url:
            Clustr    | name: x               | weight: 1                 | must be Cluster, Namespace or Check
            Placement | name: x               | priority: 1               | apply the two separately
            """)
    void aMistakeIsNamedAndNothingIsWritten(String kind, String metadata, String spec, String detail) {
        Curl.Reply reply =
                api.post("/setup", manifest("Cluster", "name: innocent", "") + manifest(kind, metadata, spec));

        assertThat(reply.status()).isEqualTo(422);
        assertThat(reply.text("/detail")).contains(detail);
        assertThat(api.get("/clusters/innocent").status()).isEqualTo(404);
    }

    @Test
    void oneCheckTooManyStopsThemAll() {
        String checks = IntStream.rangeClosed(0, 100)
                .mapToObj(i -> manifest("Check", "name: c" + i, "type: external"))
                .collect(Collectors.joining());

        assertThat(api.post("/setup?namespace=crowded", checks).text("/detail"))
                .contains("document 101", "at most 100");
        assertThat(api.get("/namespaces/crowded/checks").each("name")).isEmpty();
    }

    @Test
    void aFleetMayHaveMoreObjectsThanABundle() {
        String clusters = IntStream.range(0, 1200)
                .mapToObj(i -> manifest("Cluster", "name: many-" + i, ""))
                .collect(Collectors.joining());

        assertThat(results(api.post("/setup/diff", clusters))).hasSize(1200);
    }

    @Test
    void workloadsAndTheSetUpEachKeepToTheirRoutes() {
        String core = "---\n{apiVersion: v1, kind: Namespace, metadata: {name: apart}}\n";
        String ours = manifest("Namespace", "name: apart", "");

        assertThat(api.post("/setup", ours + core).text("/detail")).contains("document 2", "is a workload's object");
        assertThat(api.put("/namespaces/apart/workloads/w", core + ours).text("/detail"))
                .contains("document 2", "is no part of a workload", "/api/v1/setup");
    }

    @Test
    void aDiffWritesNothingAndTheTrailNamesEachObjectThatChanged() {
        String both = manifest("Namespace", "name: trail", "") + manifest("Check", "name: gate", "type: external");

        assertThat(results(api.post("/setup/diff?namespace=trail", both))).containsExactly("created", "created");
        assertThat(exported("trail")).isEqualTo("[]");
        api.post("/setup?namespace=trail", both);
        api.post("/setup?namespace=trail", both);

        assertThat(api.get("/audit?namespace=trail").each("path"))
                .containsExactlyInAnyOrder("/api/v1/namespaces/trail", "/api/v1/namespaces/trail/checks/gate");
    }

    private static String manifest(String kind, String metadata, String spec) {
        return "---\napiVersion: federation.dev/v1\nkind: %s\nmetadata: {%s}\nspec: {%s}\n"
                .formatted(kind, metadata, spec);
    }

    private static List<String> apply(String manifests) {
        return results(api.post("/setup", manifests));
    }

    private static List<String> results(Curl.Reply reply) {
        assertThat(reply.status()).as("the status of %s", reply.body()).isEqualTo(200);
        return reply.body()
                .get("items")
                .valueStream()
                .map(item -> item.get("created").asBoolean()
                        ? "created"
                        : item.get("changedFields")
                                .valueStream()
                                .map(JsonNode::asString)
                                .reduce((one, other) -> one + " " + other)
                                .orElse("unchanged"))
                .toList();
    }

    /** The text of the manifests whose name or namespace has this prefix. */
    private static String exported(String prefix) {
        return api.get("/setup")
                .body()
                .get("items")
                .valueStream()
                .filter(item -> item.get("metadata").toString().contains("\"" + prefix))
                .map(JsonNode::toString)
                .collect(Collectors.joining(",", "[", "]"));
    }
}
