package dev.federation.lab.e2e.fleet;

import static dev.federation.lab.e2e.fleet.Fleet.eventually;
import static dev.federation.lab.e2e.fleet.Manifests.job;
import static dev.federation.lab.e2e.fleet.Manifests.only;
import static dev.federation.lab.e2e.fleet.Manifests.placement;
import static dev.federation.lab.e2e.fleet.Manifests.preferring;
import static dev.federation.lab.e2e.fleet.Manifests.withPodField;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.federation.api.json.Json;
import dev.federation.lab.kube.Machine;
import dev.federation.lab.process.Command;
import dev.federation.lab.process.Installed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class MonitoringIT extends EndToEnd {
    private static final Path SCHEMA = Fleet.REPOSITORY
            .resolve(System.getProperty("federation.shared", "../shared"))
            .resolve("data/grafana-dashboard.schema.json");
    private static final Pattern SELECTOR = Pattern.compile("federation_\\w+(\\{[^}]*})?");

    private Prometheus prometheus;

    @Test
    void aRunShowsInEveryPanel(@TempDir Path directory) throws IOException {
        fleet.addNodes(east, Machine.named("gpu").cpu("8").resource("nvidia.com/gpu", "4"));
        fleet.addNodes(west, 1, "8");
        try (Prometheus started = new Prometheus(
                directory,
                Map.of(
                        "server", List.of(fleet.server().managementPort()),
                        "agent",
                                List.of(
                                        fleet.agent(east).port(),
                                        fleet.agent(west).port())))) {
            prometheus = started;
            await("sum(up)", 3);

            run();

            await("federation_cluster_allocatable{cluster='east', resource='nvidia.com/gpu'}", 4);
            await("federation_cluster_used{cluster='east', resource='nvidia.com/gpu'}", 1);
            await("federation_cluster_held{cluster='east', resource='nvidia.com/gpu'}", 1);
            await("federation_cluster_held{cluster='east', resource='cpu'}", 0.5);
            await("federation_queue_depth{reason='Unschedulable'}", 1);
            await("federation_queue_depth{reason='ChecksPending'}", 1);
            await(gained("federation_submissions_total"), 6);
            await(gained("federation_placements_total"), 5);
            await(gained("federation_submit_to_bound_seconds_count"), 4);
            await(gained("federation_permit_wait_seconds_count{outcome='passed'}"), 1);
            await(gained("federation_races_total{outcome='won'}"), 1);
            await(gained("federation_second_thoughts_total{cluster='east', cause='refused'}"), 1);
            await("sum(federation_agent_member{cluster=~'east|west'})", 2);
            aQuotaAHaltAndADrainAreMeasured();
            everyPanelHasData();
            everyAlertReadsSeriesThatExist();
            theManualListsEveryMetric();
            theLogsNameWorkloadAndCluster();
        }
    }

    @Test
    void promtoolFiresEveryAlert() throws IOException {
        Path tests = Prometheus.CHART.resolve("alerts/rules.test.yaml");
        Command.run(0, Map.of(), List.of(Installed.program("promtool").toString(), "test", "rules", tests.toString()));

        assertThat(found("- alertname: (\\w+)\n.*\n *exp_alerts:\n", tests))
                .isNotEmpty()
                .isEqualTo(found("- alert: (\\w+)", Prometheus.CHART.resolve("alerts/rules.yaml")));
    }

    @Test
    void theDashboardsMatchGrafanasSchema() throws IOException {
        Assumptions.assumeTrue(Files.exists(SCHEMA), "Grafana's schema is not at " + SCHEMA);
        Schema schema =
                SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(Json.MAPPER.readTree(SCHEMA));

        assertThat(dashboards())
                .hasSize(3)
                .allSatisfy(dashboard -> assertThat(schema.validate(dashboard)).isEmpty());
    }

    /** Leaves a GPU in use, one held for a permit, and a Job that fits nowhere. */
    private void run() {
        fleet.admin()
                .put("/namespaces/" + namespace + "/checks/ok", "{\"type\": \"external\"}")
                .expect(201);
        createByHand(west, "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: builder}");
        submit("train", withGpu(job("train", "1")));
        submit("held", withGpu(job("held", "500m")) + placement("checks: [ok]"));
        submit("huge", job("huge", "64"));
        submit("moved", preferring(east, withPodField(job("moved", "1"), "serviceAccountName: builder")));
        submit("raced", job("raced", "1") + placement("candidates: 2"));
        api.put(path("gated") + "?check=ok", only(west, job("gated", "1"))).expect(201);
        fleet.admin()
                .put(path("gated") + "/checks/ok", "{\"revision\": 1, \"outcome\": \"Passed\"}")
                .expect(200);
    }

    private void aQuotaAHaltAndADrainAreMeasured() {
        String slow = Manifests.deployment("slow", 1, "web").replace("replicas:", "minReadySeconds: 500\n  replicas:");
        submit(
                "slow",
                slow + placement("clusterSelector: {matchLabels: {site: west}}, rollout: {progressDeadline: 1s}"));
        await("federation_rollouts_halted", 1);
        await(gained("federation_rollout_halts_total"), 1);

        fleet.admin().post("/clusters/west/drain", "").expect(202);
        try {
            await(gained("federation_evictions_total{cluster='west', reason='drained'}"), 1);
            await("federation_cluster_leaving{cluster='west'}", 1);
        } finally {
            fleet.admin().put("/clusters/west", "{\"cordoned\": false}").expect(200);
        }
        await("federation_cluster_leaving{cluster='west'}", 0);

        fleet.admin()
                .put("/namespaces/" + namespace, "{\"quota\": {\"nvidia.com/gpu\": \"2\"}, \"weight\": 3}")
                .expect(200);
        submit("third", withGpu(job("third", "1")));
        String gpus = "{namespace='" + namespace + "', resource='nvidia.com/gpu'}";
        await("federation_queue_depth{reason='OverQuota'}", 1);
        await("federation_namespace_quota" + gpus, 2);
        await("federation_namespace_used" + gpus, 2);
        await("federation_namespace_weight{namespace='" + namespace + "'}", 3);
    }

    private void everyPanelHasData() throws IOException {
        for (JsonNode dashboard : dashboards()) {
            for (JsonNode panel : dashboard.path("panels")) {
                if (!panel.path("type").asString().equals("row")) {
                    assertThat(panel.at("/datasource/uid").asString()).isEqualTo("${datasource}");
                    assertThat(panel.path("targets")).isNotEmpty();
                }
                for (JsonNode target : panel.path("targets")) {
                    String query = target.path("expr")
                            .asString()
                            .replace("$__rate_interval", "5m")
                            .replace("$cluster", "east");
                    eventually()
                            .untilAsserted(() -> assertThat(prometheus.values(query))
                                    .as("%s: %s", panel.path("title"), query)
                                    .isNotEmpty()
                                    .allMatch(Double::isFinite));
                }
            }
            selectors(dashboard.path("templating").toString()).forEach(this::assertExists);
        }
    }

    /** Their own tests make up the series, and would not notice one that the server calls otherwise. */
    private void everyAlertReadsSeriesThatExist() {
        assertThat(prometheus.get("/rules").at("/groups/0/rules")).isNotEmpty().allSatisfy(rule -> {
            assertThat(rule.at("/annotations/description").asString()).isNotBlank();
            assertThat(selectors(rule.path("query").asString())).isNotEmpty().allSatisfy(this::assertExists);
        });
    }

    private void theManualListsEveryMetric() throws IOException {
        Set<String> served = prometheus
                .get("/label/__name__/values")
                .valueStream()
                .map(JsonNode::asString)
                .filter(name -> name.startsWith("federation_"))
                .map(name -> name.replaceAll("(?<=_seconds)_(bucket|count|sum|max)$", ""))
                .collect(Collectors.toSet());
        assertThat(found("`(federation_\\w+)`", Fleet.REPOSITORY.resolve("docs/operate/monitoring.md")))
                .isEqualTo(served);
    }

    private void theLogsNameWorkloadAndCluster() {
        String id = workload("moved").path("id").asString();
        eventually()
                .untilAsserted(() -> assertThat(logged("server", id))
                        .extracting(line -> Stream.of("namespace", "workload", "reason", "cluster")
                                .map(field -> line.path(field).asString("-"))
                                .collect(Collectors.joining(" ")))
                        .contains(namespace + " moved Withdrawing east", namespace + " moved Placed west"));
        assertThat(contentOf(fleet.structuredLog("server").toFile())
                        .lines()
                        .filter(line -> line.contains(path("moved")))
                        .map(Json.MAPPER::readTree))
                .anyMatch(line -> line.at("/audit/name").asString("").equals("moved"));
        assertThat(logged("agent-east", id))
                .isNotEmpty()
                .allMatch(line -> line.path("cluster").asString().equals("east"));
    }

    private List<JsonNode> logged(String program, String workloadId) {
        return contentOf(fleet.structuredLog(program).toFile())
                .lines()
                .filter(line -> line.endsWith("}"))
                .map(Json.MAPPER::readTree)
                .filter(line -> line.path("workloadId").asString("").equals(workloadId))
                .toList();
    }

    private void assertExists(String selector) {
        assertThat(prometheus.values(selector)).as(selector).isNotEmpty();
    }

    private void await(String query, double value) {
        eventually()
                .untilAsserted(
                        () -> assertThat(prometheus.values(query)).as(query).containsExactly(value));
    }

    /** Since Prometheus started; earlier tests have counted too. */
    private static String gained(String counter) {
        return "sum(%1$s - min_over_time(%1$s[1h]))".formatted(counter);
    }

    private static String withGpu(String job) {
        return job.replace("requests: {", "limits: {nvidia.com/gpu: 1}, requests: {");
    }

    private static List<String> selectors(String text) {
        return SELECTOR.matcher(text).results().map(MatchResult::group).toList();
    }

    private static Set<String> found(String pattern, Path file) throws IOException {
        return Pattern.compile(pattern)
                .matcher(Files.readString(file))
                .results()
                .map(match -> match.group(1))
                .collect(Collectors.toSet());
    }

    private static List<JsonNode> dashboards() throws IOException {
        try (Stream<Path> files = Files.list(Prometheus.CHART.resolve("dashboards"))) {
            return files.map(Json.MAPPER::readTree).toList();
        }
    }
}
