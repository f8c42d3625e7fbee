package dev.federation.server.feature.checks.kind.prometheus;

import static dev.federation.server.feature.checks.kind.RunningCheck.definition;
import static dev.federation.server.feature.checks.kind.RunningCheck.input;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.api.json.Json;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.server.core.workload.CheckResult;
import dev.federation.server.feature.checks.kind.Check;
import dev.federation.server.feature.checks.kind.PauseAwareScheduler;
import dev.federation.server.feature.checks.kind.RunningCheck;
import dev.federation.server.feature.checks.outgoing.CheckHttpClient;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.netty.http.client.HttpClient;

/** Against a real Prometheus, whose series come from recording rules. */
class PrometheusIT {
    private static final String AWKWARD = "a\"b'c\\d`e\n\t.*+?()|[]{}^$ &=%é#";

    @AutoClose
    private static final CheckHttpClient CLIENT = RunningCheck.client();

    @TempDir
    private static Path directory;

    private static Process prometheus;
    private static String host;

    private final PauseAwareScheduler time = new PauseAwareScheduler(Instant.EPOCH);

    @BeforeAll
    static void start() throws Exception {
        Path program = PrometheusProgram.find();
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            host = "127.0.0.1:" + free.getLocalPort();
        }
        writeRules(0.5);
        Files.writeString(directory.resolve("prometheus.yml"), "rule_files: [rules.json]");
        prometheus = new ProcessBuilder(
                        program.toString(),
                        "--config.file=prometheus.yml",
                        "--storage.tsdb.path=data",
                        "--web.listen-address=" + host,
                        "--web.enable-lifecycle")
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(Path.of("target/prometheus.log").toFile())
                .start();
        awaitPass("count(errors)", "==", 4);
    }

    @AfterAll
    static void stop() throws InterruptedException {
        if (prometheus != null) {
            prometheus.destroyForcibly().waitFor();
        }
    }

    private static void writeRules(double canary) throws Exception {
        List<?> rules = List.of(rule("web", 0.001), rule("db", 0.2), rule(AWKWARD, 0.003), rule("canary", canary));
        Map<String, ?> group = Map.of("name", "test", "interval", "100ms", "rules", rules);
        Json.MAPPER.writeValue(directory.resolve("rules.json"), Map.of("groups", List.of(group)));
    }

    private static Map<String, ?> rule(String app, double value) {
        return Map.of("record", "errors", "expr", "vector(" + value + ")", "labels", Map.of("app", app));
    }

    private static Check read(String query, String operator, double limit, PauseAwareScheduler time) {
        Map<String, ?> threshold = Map.of("operator", operator, "value", limit);
        Map<String, ?> settings =
                Map.of("url", "http://" + host, "query", query, "threshold", threshold, "interval", "1m");
        return new PrometheusCheckKind(CLIENT, time).read("shop", definition(settings));
    }

    private static void awaitPass(String query, String operator, double limit) {
        Check check = read(query, operator, limit, new PauseAwareScheduler(Instant.EPOCH));
        await().atMost(Duration.ofMinutes(1))
                .until(() -> check.run(input(1, Map.of())).blockFirst(), CheckResult::isFinal);
    }

    private CheckResult firstResult(String query, String label) {
        return read(query, "<", 0.01, time).run(input(1, Map.of("app", label))).blockFirst(Duration.ofMinutes(1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            sum(errors{app="{{name}}"})   ; PASSED  ; the value is 0.001, which is < 0.01
            errors{app!~"db|canary"}      ; PASSED  ; all 2 series are < 0.01
            1e-30                         ; PASSED  ; which is < 0.01
            errors{app=~"{{name}}|db"}    ; PENDING ; "app":"db"} is 0.2, and must be < 0.01 (1 of 2 series)
            errors{app="{{cluster}}"}     ; PENDING ; the query finds no series
            vector(0) / 0                 ; PENDING ; the value is NaN, and must be a finite number < 0.01
            -1 / 0                        ; PENDING ; the value is -Inf
            errors{app="web"}[1m]         ; PENDING ; the query gives a matrix
            "0"                           ; PENDING ; the query gives a string
            sum(errors                    ; PENDING ; answered 400: invalid parameter
            errors + on() errors          ; PENDING ; answered 422:
            """)
    void onlyNumbersThatAllHoldPass(String query, CheckOutcome outcome, String message) {
        CheckResult result = firstResult(query, "");

        assertThat(result.message()).contains(message);
        assertThat(result.outcome()).isEqualTo(outcome);
    }

    @ParameterizedTest
    @ValueSource(strings = {"=\"{{labels.app}}\"", "='{{labels.app}}'", "=~\"{{labels.app}}\"", "=~'{{labels.app}}'"})
    void aLabelMatchesItselfAndNothingElse(String matcher) {
        String query = "sum(errors{app" + matcher + "})";

        assertThat(firstResult(query, AWKWARD))
                .isEqualTo(CheckResult.passed("the value is 0.003, which is < 0.01", host));
        for (String label : List.of("w.b", "x|web", "x\"} or errors{app=\"web", "x'} or errors{app='web", "web\\")) {
            assertThat(firstResult(query, label)).as(label).isEqualTo(CheckResult.pending("the query finds no series"));
        }
    }

    @Test
    void itIsAskedAgainUntilItHolds() throws Exception {
        String query = "sum(errors{app=\"canary\"})";
        RunningCheck running = new RunningCheck(read(query, "<", 0.01, time), input(1, Map.of()));
        assertThat(running.next()).isEqualTo(CheckResult.pending("the value is 0.5, and must be < 0.01"));

        writeRules(0.002);
        HttpClient.newConnection()
                .post()
                .uri("http://" + host + "/-/reload")
                .response()
                .block();
        awaitPass(query, "==", 0.002);

        assertThat(time.skip()).hasMinutes(1);
        assertThat(running.last()).isEqualTo(CheckResult.passed("the value is 0.002, which is < 0.01", host));
    }
}
