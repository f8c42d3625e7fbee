package dev.federation.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FedctlTest {
    private static final String WORKLOADS = "/api/v1/namespaces/default/workloads";

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();
    private final Map<String, String> environment = new HashMap<>();
    private ScriptedServer server;

    @BeforeEach
    void startServer() throws IOException {
        server = new ScriptedServer();
        environment.putAll(server.environment());
    }

    @AfterEach
    void stopServer() {
        server.close();
    }

    @Test
    void applySendsTheManifestAsItIsAndNamesStayNames() {
        server.reply(201, workload("Placed", ", \"warnings\": [\"skipped a hook\"]"));

        assertThat(fedctl("apply", "a/b?", "-n", "ci", "-f", "-", "--cluster-selector", "env in (a),x=&"))
                .isZero();

        assertThat(server.requests)
                .containsExactly("PUT /api/v1/namespaces/ci/workloads/a%2Fb%3F"
                        + "?clusterSelector=env%20in%20%28a%29%2Cx%3D%26 kind: Pod");
        assertThat(out.toString().lines()).containsExactly("default/build revision 2 is Placed on east");
        assertThat(err.toString().lines()).containsExactly("warning: skipped a hook");
    }

    @Test
    void getFollowsThePagesIntoOneTable() {
        server.reply(200, "{\"items\": [" + workload("Running", "") + "], \"continue\": \"a+b\"}")
                .reply(
                        200,
                        "{\"items\": [" + workload("Failed", ", \"reason\": \"Error\", \"message\": \"a\\u001bb\"")
                                + "]}");

        assertThat(fedctl("get", "workloads")).isZero();

        assertThat(server.requests).containsExactly("GET " + WORKLOADS, "GET " + WORKLOADS + "?continue=a%2Bb");
        assertThat(out.toString()).isEqualToNormalizingNewlines("""
                NAME    PHASE     CLUSTER   READY   REVISION   MESSAGE
                build   Running   east      1/3     2
                build   Failed    east      1/3     2          Error: a b
                """);
    }

    @Test
    void getShowsOneClusterAsATableOrAsJson() {
        String cluster = """
                {"name": "east", "state": "Ready", "cordoned": true, "nodes": 3, "labels": {"env": "ci"}, "message": ""}
                """;
        server.reply(200, cluster).reply(200, cluster);

        assertThat(fedctl("get", "clusters", "east", "-o", "json")).isZero();
        assertThat(Json.MAPPER.readTree(out.toString()).at("/labels/env").asString())
                .isEqualTo("ci");
        assertThat(fedctl("get", "cluster", "east")).isZero();
        assertThat(out.toString()).containsPattern("east +Ready,Cordoned +3 +0 +env=ci");
    }

    @Test
    void waitOutlastsTheServersTimeout() {
        server.reply(408, "{}").reply(200, workload("Running", ""));

        assertThat(fedctl("wait", "build", "--for", "running")).isZero();

        assertThat(server.requests).hasSize(2).containsOnly("GET " + WORKLOADS + "/build/wait?for=running&timeout=50s");
    }

    @ParameterizedTest
    @CsvSource({"3, 3", "137, 137", "null, 1", "0, 1", "256, 1"})
    void aFailedWorkloadNeverExitsWithZero(String containerCode, int exitCode) {
        server.reply(424, "{}").reply(200, workload("Failed", ", \"exitCode\": " + containerCode));

        assertThat(fedctl("wait", "build")).isEqualTo(exitCode);
    }

    @Test
    void waitGivesUpAtItsOwnTimeout() {
        server.reply(408, "{}").reply(408, "{}").reply(200, workload("Placed", ""));

        assertThat(fedctl("wait", "build", "--timeout", "1m")).isOne();

        assertThat(server.requests.get(1)).endsWith("for=done&timeout=10s");
        assertThat(err.toString()).contains("not done after 1m");
    }

    @Test
    void deleteAsksOnce() {
        server.reply(202, "");

        assertThat(fedctl("delete", "build")).isZero();

        assertThat(server.requests).containsExactly("DELETE " + WORKLOADS + "/build");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            404 | {"detail": "no such workload"} | error: no such workload (HTTP 404)
            502 | <html> | error: the request was refused with no reason given (HTTP 502)
            200 | <html> | error: the reply is not one of a Federation server (HTTP 200)
            """)
    void aBadReplyIsOneLine(int status, String body, String line) {
        server.reply(status, body);

        assertThat(fedctl("get", "workload", "build")).isOne();

        assertThat(err.toString().lines()).containsExactly(line);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            FEDERATION_URL, '', FEDERATION_URL is not set
            FEDERATION_URL, localhost:8080, the server's URL must look like
            FEDERATION_TOKEN, '', FEDERATION_TOKEN is not set
            FEDERATION_TOKEN, clé, the token must be one line of ASCII text
            FEDERATION_CA_FILE, absent.pem, cannot read the CA file absent.pem
            FEDERATION_CA_FILE, pom.xml, the CA file pom.xml holds no PEM certificate
            """)
    void aWrongSettingIsNamed(String variable, String value, String problem) {
        environment.put(variable, value);

        assertThat(fedctl("get", "clusters")).isOne();

        assertThat(err.toString()).startsWith("error: " + problem).hasLineCount(1);
    }

    @Test
    void aMistakeInTheArgumentsSendsNothing() {
        assertThat(fedctl("apply", "build", "-f", "absent.yaml")).isOne();
        assertThat(fedctl("delete", "..")).isOne();
        assertThat(fedctl("wait", "build", "--timeout", "5")).isEqualTo(2);

        assertThat(server.requests).isEmpty();
        assertThat(err.toString())
                .contains("cannot read the manifest: absent.yaml", "is not a name", "is not a duration");
    }

    private int fedctl(String... arguments) {
        return Fedctl.commandLine(environment, new ByteArrayInputStream("kind: Pod".getBytes(StandardCharsets.UTF_8)))
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
    }

    private static String workload(String phase, String moreFields) {
        return """
                {"namespace": "default", "name": "build", "revision": 2, "phase": "%s",
                 "placements": [{"cluster": "east", "replicas": 3, "readyReplicas": 1}]%s}
                """.formatted(phase, moreFields);
    }
}
