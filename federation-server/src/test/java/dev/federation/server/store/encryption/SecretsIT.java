package dev.federation.server.store.encryption;

import static dev.federation.server.support.Yaml.bundle;
import static dev.federation.server.support.Yaml.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import dev.federation.server.support.TestDatabase;
import dev.federation.server.support.TestFacts;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@Timeout(180)
@ExtendWith(OutputCaptureExtension.class)
class SecretsIT {
    private static final String VALUE = "correct-horse-battery";
    private static final String ENCODED = Base64.getEncoder().encodeToString(VALUE.getBytes(StandardCharsets.UTF_8));
    private static final String SECRET =
            "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: %s}, data: {b: %s}}\n"
                    .formatted(VALUE, ENCODED);
    private static final String NEW_KEY = "federation.encryption-key=" + "B".repeat(42) + "A=";
    private static final String WORKLOAD = "/namespaces/ci/workloads/j";

    @Test
    void aSecretShowsNowhereAndStillReachesItsClusterAfterTheKeyIsChanged(CapturedOutput log) {
        TestDatabase database = TestDatabase.fresh();
        List<Object> seen = new ArrayList<>();
        try (RunningServer server = RunningServer.start(database, "logging.level.dev.federation=trace")) {
            Curl api = new Curl(server);
            assertThat(api.put(WORKLOAD, bundle(SECRET, job("j", 1, 1))).status())
                    .isEqualTo(201);
            for (String wrong : List.of(
                    SECRET.replace("}}", "}"),
                    SECRET.replace(ENCODED, "'" + VALUE + "'"),
                    SECRET.replace("{a: " + VALUE + "}", VALUE),
                    bundle(SECRET, SECRET))) {
                seen.add(api.put(WORKLOAD + "-wrong", wrong));
            }
            seen.add(api.post("/namespaces/ci/explain", SECRET));
            Stream.of(WORKLOAD, WORKLOAD + "/events", WORKLOAD + "/wait?timeout=0s", "/workloads")
                    .map(api::get)
                    .forEach(seen::add);
            seen.add(server.client(null)
                    .get()
                    .uri(server.managementUrl() + "/actuator/prometheus")
                    .exchange()
                    .expectBody(String.class)
                    .returnResult()
                    .getResponseBody());
        }

        RunningServer.start(database, NEW_KEY, "federation.previous-encryption-key=" + RunningServer.ENCRYPTION_KEY)
                .close();

        assertThatThrownBy(() -> RunningServer.start(database)).hasStackTraceContaining("is not the key");
        try (RunningServer server = RunningServer.start(database, NEW_KEY);
                SocketAgent agent = SocketAgent.join(server, "east", 4)) {
            agent.add(TestFacts.memberWith("Secret"));
            assertThat(agent.nextRun().toString()).contains(VALUE, ENCODED);
            byte[] fresh = server.bean(ManifestCipher.class).encrypt(new byte[0], "any");
            assertThat(ByteBuffer.wrap(fresh).getInt(1))
                    .as("the data key's generation")
                    .isEqualTo(2);
        }
        assertThat(database.dump())
                .contains("Job")
                .doesNotContain(VALUE, ENCODED, HexFormat.of().formatHex(VALUE.getBytes(StandardCharsets.UTF_8)));
        assertThat(seen + log.getAll()).doesNotContain(VALUE, ENCODED);
    }
}
