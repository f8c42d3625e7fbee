package dev.federation.server.feature.checks.kind.prometheus;

import static dev.federation.server.feature.checks.kind.RunningCheck.definition;
import static dev.federation.server.feature.checks.kind.RunningCheck.input;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.api.json.Json;
import dev.federation.server.core.workload.CheckResult;
import dev.federation.server.feature.checks.kind.Check;
import dev.federation.server.feature.checks.kind.PauseAwareScheduler;
import dev.federation.server.feature.checks.kind.RunningCheck;
import dev.federation.server.feature.checks.outgoing.CheckHttpClient;
import dev.federation.server.support.Receiver;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Replies that a real Prometheus cannot easily be made to give. {@code PrometheusIT} has the rest. */
class PrometheusCheckTest {
    private static final String ZERO = "\"data\": {\"resultType\": \"scalar\", \"result\": [1, \"0\"]}";
    private static final String HOLDS = "{\"status\": \"success\", " + ZERO + "}";

    @AutoClose
    private final Receiver receiver = new Receiver();

    @AutoClose
    private final CheckHttpClient client = RunningCheck.client();

    private final PauseAwareScheduler time = new PauseAwareScheduler(Instant.EPOCH);

    private Check read(Map<String, ?> changes) {
        Map<String, Object> settings = new HashMap<>(Map.of(
                "url",
                receiver.url() + "/prom/?tenant={{namespace}}",
                "query",
                "a{b=\"{{name}}\"} + 1",
                "threshold",
                Map.of("operator", "<", "value", 1),
                "headers",
                Map.of("Authorization", "Bearer k")));
        settings.putAll(changes);
        return new PrometheusCheckKind(client, time).read("shop", definition(settings));
    }

    @Test
    void troubleNeverPassesAndIsAskedAgainAtTheIntervalOrAsTheHostAsks() throws Exception {
        RunningCheck running = new RunningCheck(read(Map.of()), input(1, Map.of()));
        Receiver.Request first = receiver.next();
        assertThat(first.uri()).isEqualTo("/prom/api/v1/query?tenant=shop");
        assertThat(first.body()).isEqualTo("query=a%7Bb%3D%22web%22%7D+%2B+1");
        assertThat(first.headers().get("Authorization")).isEqualTo("Bearer k");

        first.answer(429, HOLDS, "Retry-After", "60");
        expectPending(running, "answered 429", 60);
        receiver.next().answer(302, HOLDS, "Location", receiver.url());
        expectPending(running, "answered 302, and redirects are not followed", 10);
        receiver.next().answer(200, "<html>Sign in</html>");
        expectPending(running, "did not answer as Prometheus does", 10);
        receiver.next().answer(200, "{\"status\": \"success\", \"warnings\": [\"a store is down\"], " + ZERO + "}");
        expectPending(running, "warns: a store is down", 10);
        receiver.next().hangUp();
        expectPending(running, "broke off the connection, or did not speak HTTP", 10);
        receiver.next().hangUp();
        assertThat(time.skip()).hasSeconds(10);
        receiver.next().answer(200, HOLDS);

        assertThat(running.last()).isEqualTo(CheckResult.passed("the value is 0, which is < 1", receiver.host()));
    }

    private void expectPending(RunningCheck running, String problem, int seconds) throws InterruptedException {
        assertThat(running.next()).isEqualTo(CheckResult.pending(receiver.host() + " " + problem));
        assertThat(time.skip()).hasSeconds(seconds);
    }

    @Test
    void aWorkloadWithoutALabelThatTheQueryNeedsFailsWithNoCall() throws Exception {
        RunningCheck running =
                new RunningCheck(read(Map.of("query", "a{b=~\"{{labels.app}}.*\"}")), input(1, Map.of()));

        assertThat(running.last())
                .isEqualTo(CheckResult.failed("cannot fill {{labels.app}}: the workload has no value for it", ""));
        assertThat(receiver.unread()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "<, true, false, false", "<=, true, true, false", "==, false, true, false",
        "!=, true, false, true", ">=, false, true, true", ">, false, false, true"
    })
    void anOperatorHoldsOnItsSideAndNeverForWhatIsNotFinite(String operator, boolean below, boolean at, boolean above) {
        Threshold threshold = Threshold.read(definition(Map.of("operator", operator, "value", 0.5)));

        assertThat(new boolean[] {threshold.holdsFor(0.49), threshold.holdsFor(0.5), threshold.holdsFor(0.51)})
                .containsExactly(below, at, above);
        assertThat(new Double[] {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY})
                .noneMatch(threshold::holdsFor);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            threshold | null                              | threshold.operator: is required
            threshold | {"operator": "=", "value": 1}     | threshold.operator: must be one of < <= == != >= >
            threshold | {"operator": "<"}                 | threshold.value: is required
            threshold | {"operator": "<", "value": "1"}   | threshold.value: must be a finite number
            threshold | {"operator": "<", "value": 1e999} | threshold.value: must be a finite number
            interval  | "999ms"                           | interval: must be at least 1s
            query     | "a > {{revision}}"                | query: {{revision}} may stand only
            secret    | "x"                               | secret: unknown field
            """)
    void aWrongSettingIsRefusedByName(String setting, String json, String message) {
        assertThatThrownBy(() -> read(Map.of(setting, Json.MAPPER.readTree(json))))
                .hasMessageStartingWith(message);
    }
}
