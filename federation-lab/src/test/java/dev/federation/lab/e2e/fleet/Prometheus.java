package dev.federation.lab.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import dev.federation.lab.process.Installed;
import dev.federation.lab.process.Ports;
import dev.federation.lab.process.Program;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;

/** A real Prometheus on loopback, with the chart's alert rules. */
final class Prometheus implements AutoCloseable {
    static final Path CHART = Fleet.REPOSITORY.resolve("helm/federation-server");

    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private final String host = "127.0.0.1:" + Ports.free();
    private final Program program;

    /** The targets are ports on loopback, by job. */
    Prometheus(Path directory, Map<String, List<Integer>> targets) {
        List<?> jobs = targets.entrySet().stream()
                .map(job -> Map.of(
                        "job_name",
                        job.getKey(),
                        "metrics_path",
                        "/actuator/prometheus",
                        "static_configs",
                        List.of(Map.of(
                                "targets",
                                job.getValue().stream()
                                        .map(port -> "127.0.0.1:" + port)
                                        .toList()))))
                .toList();
        Path configuration = directory.resolve("prometheus.json");
        Json.MAPPER.writeValue(
                configuration,
                Map.of(
                        "global", Map.of("scrape_interval", "1s"),
                        "rule_files", List.of(CHART.resolve("alerts/rules.yaml").toString()),
                        "scrape_configs", jobs));
        program = new Program(
                "prometheus",
                List.of(
                        Installed.program("prometheus").toString(),
                        "--config.file=" + configuration,
                        "--storage.tsdb.path=" + directory.resolve("data"),
                        "--web.listen-address=" + host),
                Path.of("target/logs/prometheus.log"),
                Program.Orphaned.KILL);
        program.start();
        program.awaitReady(() -> send("/-/ready")
                .handle((reply, failure) -> failure == null && reply.statusCode() == 200)
                .join());
    }

    /** The present value of each series. */
    List<Double> values(String query) {
        return get("/query?query=" + URLEncoder.encode(query, StandardCharsets.UTF_8))
                .path("result")
                .valueStream()
                .map(series ->
                        Double.parseDouble(series.at("/value/1").asString().replace("Inf", "Infinity")))
                .toList();
    }

    JsonNode get(String path) {
        HttpResponse<String> reply = send("/api/v1" + path).join();
        assertThat(reply.statusCode()).as("the status of %s", reply.body()).isEqualTo(200);
        return Json.MAPPER.readTree(reply.body()).path("data");
    }

    @Override
    public void close() {
        program.kill();
    }

    private CompletableFuture<HttpResponse<String>> send(String path) {
        return HTTP.sendAsync(
                HttpRequest.newBuilder(URI.create("http://" + host + path)).build(),
                HttpResponse.BodyHandlers.ofString());
    }
}
