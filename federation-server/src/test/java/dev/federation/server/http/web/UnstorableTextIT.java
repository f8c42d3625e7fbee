package dev.federation.server.http.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Lone surrogates have no form in UTF-8, and PostgreSQL refuses NUL. */
@Timeout(180)
class UnstorableTextIT {
    private static final String NAMESPACE = "/namespaces/unstorable";
    private static final String WORKLOAD = NAMESPACE + "/workloads/w";
    private static final String JOB = """
            {"apiVersion": "batch/v1", "kind": "Job",
             "metadata": {"name": "j", "labels": {"a": "b"}, "annotations": {"c": "d"}},
             "spec": {"template": {"spec": {"restartPolicy": "Never", "nodeSelector": {"e": "f"},
              "containers": [{"name": "m", "image": "i", "args": ["x"], "resources": {"limits": {"cpu": "999"}}}]}}}}
            """;
    private static final String PLACEMENT = """
            {"apiVersion": "federation.dev/v1", "kind": "Placement", "spec": {
             "tolerations": [{"key": "k", "value": "v"}], "overrides": [{"target": {"kind": "Job"},
              "patch": [{"op": "add", "path": "/spec/more", "value": {"g": "h"}}]}]}}""";
    private static final Pattern TEXT = Pattern.compile("\"[^\"]*\"(:)?");

    private final Curl api = new Curl(RunningServer.shared());

    static Stream<Arguments> bodies() {
        return Stream.of(
                Arguments.of("PUT", WORKLOAD, JOB + "\n" + PLACEMENT),
                Arguments.of("POST", NAMESPACE + "/explain", "---\n" + JOB + "\n---\n" + PLACEMENT),
                Arguments.of("PUT", NAMESPACE + "/checks/job", "{\"type\": \"job\", \"job\": " + JOB + "}"),
                Arguments.of("PUT", NAMESPACE + "/checks/errors", """
                        {"type": "prometheus", "url": "http://127.0.0.1/q", "query": "up", "headers": {"a": "b"},
                         "threshold": {"operator": "<", "value": 1}}"""),
                Arguments.of("PUT", NAMESPACE, "{\"quota\": {\"example.com/gpu\": \"1\"}}"),
                Arguments.of("POST", "/tokens", "{\"role\": \"viewer\", \"namespaces\": [\"unstorable\"]}"),
                Arguments.of("PUT", "/clusters/unstorable", """
                        {"labels": {"a": "b"}, "taints": [{"key": "k", "value": "v", "effect": "NoSchedule"}],
                         "scalableNodes": [{"name": "p", "labels": {"c": "d"},
                          "allocatable": {"cpu": "1"}, "count": 1}]}"""),
                Arguments.of("PUT", "/clusters/unstorable/snapshot", """
                        {"items": [{"kind": "Node", "metadata": {"name": "n", "labels": {"a": "b"}},
                         "status": {"allocatable": {"cpu": "1"}}}]}"""));
    }

    @BeforeEach
    void register() {
        api.put("/clusters/unstorable", "{}");
    }

    @AfterEach
    void remove() {
        api.delete(WORKLOAD + "?force=true");
        api.delete("/clusters/unstorable");
    }

    @ParameterizedTest(name = "{0} {1}")
    @MethodSource("bodies")
    void everyKeyAndValueOfABodyIsChecked(String method, String path, String body) {
        assertThat(api.later(method, path, body).join().status()).isBetween(200, 201);

        for (MatchResult text : TEXT.matcher(body).results().toList()) {
            for (String escape : List.of("\\ud800", "\\udc00x", "\\u0000")) {
                String changed =
                        new StringBuilder(body).insert(text.start() + 1, escape).toString();
                Curl.Reply reply = api.later(method, path, changed).join();

                if (text.group(1) == null && escape.endsWith("0000")) {
                    assertThat(reply.status()).as("%s: %s", changed, reply).isLessThan(500);
                } else {
                    assertThat(reply.status()).as("%s: %s", changed, reply).isIn(400, 422);
                    assertThat(reply.text("/detail"))
                            .as(changed)
                            .containsPattern("line \\d|.: a (key|value) has|no list of items");
                }
            }
        }
    }

    @Test
    void aManifestsMistakeIsLocatedAndItsTextIsNotQuoted() {
        Curl.Reply reply = api.put(WORKLOAD, """
                apiVersion: v1
                kind: Secret
                metadata: {name: s}
                stringData: {"hunter2\\ud800": x}
                """);

        assertThat(reply.text("/detail"))
                .startsWith("document 1, line 4: a key has half of a surrogate pair")
                .doesNotContain("hunter2");
    }

    @Test
    void aWholePairAndNulInAConfigMapsValueAreKept() {
        api.put(WORKLOAD, "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {k: \"\\ud83d\\udc4b\\0\"}}");

        assertThat(api.get(WORKLOAD + "/revisions").body().findValuesAsString("k"))
                .containsExactly(Character.toString(0x1F44B) + "\0");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/workloads?cluster=",
                "/workloads?labelSelector=a=",
                "/workloads?phase=",
                "/audit?subject=",
                "/audit?name=",
                "/audit?namespace=",
                "/clusters/",
                "/tokens/",
                NAMESPACE + "/checks/",
                WORKLOAD + "/logs?pod="
            })
    void noPathOrQueryFailsTheServer(String start) {
        Curl.Reply nul = api.get(start + "%00");

        assertThat(nul.status()).isEqualTo(400);
        assertThat(nul.text("/detail")).contains("NUL", start.substring(start.indexOf('?') + 1));
        assertThat(api.get(start + "%ED%A0%80").status()).isLessThan(500);
    }

    /** Java's client would refuse to send it. */
    @ParameterizedTest
    @ValueSource(strings = {"Idempotency-Key", "Last-Event-ID", "Authorization"})
    void nulInAHeaderIsRefused(String header) throws IOException {
        URI server = URI.create(RunningServer.shared().url());
        try (Socket socket = new Socket(server.getHost(), server.getPort())) {
            String request = "GET /api/v1/workloads HTTP/1.1\r\nHost: test\r\n" + header + ": a\0b\r\n\r\n";
            socket.getOutputStream().write(request.getBytes(StandardCharsets.UTF_8));

            assertThat(new String(socket.getInputStream().readNBytes(12), StandardCharsets.UTF_8))
                    .endsWith(" 400");
        }
    }
}
