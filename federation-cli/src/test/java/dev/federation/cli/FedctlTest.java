package dev.federation.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.json.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FedctlTest extends ScriptedServerTestBase {
    @Test
    void applySendsTheManifestAsItIsAndNamesStayNames() {
        server.reply(201, workload("Placed", ", \"warnings\": [\"skipped a hook\"]"));

        assertThat(fedctl("apply", "a/b?", "-n", "ci", "-f", "-", "--cluster-selector", "env in (a),x=&"))
                .isZero();

        assertThat(server.requests)
                .containsExactly("PUT /api/v1/namespaces/ci/workloads/a%2Fb%3F"
                        + "?clusterSelector=env%20in%20%28a%29%2Cx%3D%26 kind: Pod");
        assertThat(out().lines()).containsExactly("default/build revision 2 is Placed on east");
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
        assertThat(out()).isEqualToNormalizingNewlines("""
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
        assertThat(Json.MAPPER.readTree(out()).at("/labels/env").asString()).isEqualTo("ci");
        assertThat(fedctl("get", "cluster", "east")).isZero();
        assertThat(out()).containsPattern("east +Ready,Cordoned +3 +0 +env=ci");
    }

    @Test
    void waitOutlastsTheServersTimeout() {
        server.reply(408, "{}").reply(200, workload("Running", ""));

        assertThat(fedctl("wait", "build", "--for", "running")).isZero();

        assertThat(server.requests).hasSize(2).containsOnly("GET " + WORKLOADS + "/build/wait?for=running&timeout=25s");
    }

    @ParameterizedTest
    @CsvSource({"3, 3", "137, 137", "null, 1", "0, 1", "256, 1"})
    void aFailedWorkloadNeverExitsWithZero(String containerCode, int exitCode) {
        server.reply(424, "{}").reply(200, workload("Failed", ", \"exitCode\": " + containerCode));

        assertThat(fedctl("wait", "build")).isEqualTo(exitCode);
    }

    @Test
    void waitGivesUpAtItsOwnTimeout() {
        server.reply(408, "{}").reply(408, "{}").reply(408, "{}").reply(200, workload("Placed", ""));

        assertThat(fedctl("wait", "build", "--timeout", "1m")).isOne();

        assertThat(server.requests.get(2)).endsWith("for=done&timeout=10s");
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
            502 | <html> | error: the server is away, or a proxy on the way got no answer from it (HTTP 502)
            200 | <html> | error: the reply is not one of a Federation server (HTTP 200)
            """)
    void aBadReplyIsOneLine(int status, String body, String line) {
        server.reply(status, body);

        assertThat(fedctl("get", "workload", "build", "--retry-for", "0s")).isOne();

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

    @Test
    void waitAndFollowedLogsRideOutAnOutage() {
        server.reply(503, "{}").reply(200, workload("Succeeded", ""));
        server.stream(200, "id:7\ndata:one\n\n").stream(200, "id:8\ndata:two\n\n" + END);

        assertThat(fedctl("logs", "-f", "workload/build", "--cluster", "a", "-c", "main", "--tail", "5"))
                .isZero();
        assertThat(out()).isEqualTo("one\ntwo\n");
        assertThat(server.requests.get(1))
                .endsWith("/build/logs?follow=true&cluster=a&container=main&tailLines=5 after 7");
        assertThat(fedctl("wait", "build")).isZero();
    }

    @ParameterizedTest
    @CsvSource({"502", "503", "504", "520", "521", "522", "523", "524"})
    void aProxysErrorPageIsAPassingError(int status) {
        server.reply(status, "<html>Error</html>").reply(200, workload("Succeeded", ""));

        assertThat(fedctl("wait", "build")).isZero();
    }

    @Test
    void aWatchResumesAndStartsOverWhenItsPlaceIsGone() {
        String running = "id:4\nevent:workload\ndata:" + workload("Running", "").replace("\n", "") + "\n\n";
        server.stream(200, running).stream(410, "{}");
        String neverShown = "id:0\nevent:left\ndata:{\"namespace\": \"default\", \"name\": \"other\"}\n\n";
        server.stream(
                200, neverShown + "id:1\nevent:deleted\ndata:{\"namespace\": \"default\", \"name\": \"build\"}\n\n")
                .stream(401, "{}");

        assertThat(fedctl("get", "workloads", "-w", "-l", "a=b")).isOne();

        String watch = "GET " + WORKLOADS + "?labelSelector=a%3Db&watch=true";
        assertThat(server.requests).containsExactly(watch, watch + " after 4", watch, watch + " after 1");
        assertThat(out()).isEqualToNormalizingNewlines("""
                NAME    PHASE     CLUSTER   READY   REVISION   MESSAGE
                build   Running   east      1/3     2
                build   Deleted
                """);
    }

    @ParameterizedTest
    @CsvSource({"yaml", "json", "wide"})
    void noFormatLetsAMessageSteerTheTerminal(String format) {
        server.reply(200, workload("Failed", ", \"message\": \"a\\u001b\\u009b\\u202eb\""));

        assertThat(fedctl("-n", "ci", "get", "workload/build", "-o", format)).isZero();

        assertThat(server.requests).containsExactly("GET /api/v1/namespaces/ci/workloads/build");
        assertThat(out()).contains("Failed").matches("[ -~\\r\\n]+");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            get pods | is not a type
            get tokens -l a=b | -l is only for
            get clusters -w | only for workloads
            get workload a -A | a name goes with none
            register east --taints spot | is not a taint
            cluster join east --namespaces ci-* | is not a namespace
            cluster join east -n ci | --agent-namespace
            cluster join east --url ftp://hub | the agent needs an http or https URL
            cluster join east --ca-file /missing/ca.pem | cannot read /missing/ca.pem
            run | Missing required option
            create | Missing required subcommand
            launch | 'launch'
            """)
    void aMisuseIsOneLine(String words, String problem) {
        assertThat(fedctl(words.split(" "))).isNotZero();

        assertThat(err.toString()).startsWith("error: ").contains(problem).hasLineCount(1);
        assertThat(server.requests).isEmpty();
    }

    @Test
    void aClusterChangesOnlyInWhatIsGiven() {
        String cluster = "{\"name\": \"east\", \"state\": \"Ready\"}";
        server.reply(200, cluster).reply(200, cluster).reply(404, "{}");

        assertThat(fedctl("register", "east", "--labels", "a=b", "--taints")).isZero();
        assertThat(fedctl("register", "east", "--labels")).isZero();
        assertThat(fedctl("cordon", "eats")).isOne();

        assertThat(server.requests)
                .containsExactly(
                        "PUT /api/v1/clusters/east {\"labels\":{\"a\":\"b\"},\"taints\":[]}",
                        "PUT /api/v1/clusters/east {\"labels\":{}}",
                        "GET /api/v1/clusters/eats");
    }
}
