package dev.federation.server.feature.workload.submit;

import static dev.federation.server.support.Yaml.bundle;
import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.deployment;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.withImage;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.support.Curl;
import dev.federation.server.support.NoBlocking;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

@Timeout(120)
@ExtendWith(NoBlocking.class)
class RevisionRoutesIT {
    private static final AtomicInteger TESTS = new AtomicInteger();

    private final RunningServer server = RunningServer.shared();
    private final Curl api = new Curl(server);

    /** The name of this test's own namespace, and of its own cluster. */
    private final String own = "revisions-" + TESTS.incrementAndGet();

    private final String workload = "/namespaces/" + own + "/workloads/web";

    @AutoClose
    private final SocketAgent agent = SocketAgent.join(server, own, 8);

    @Test
    void aRollbackSendsTheEarlierDocumentsAsANewRevision() {
        Delegation first = rollOut("v1");
        rollOut("v2");

        Curl.Reply reply = api.post(workload + "/rollback", "");

        assertThat(reply.status()).isEqualTo(200);
        assertThat(reply.text("/revision")).isEqualTo("3");
        assertThat(run(3).objects().get(0).document())
                .isEqualTo(first.objects().get(0).document());
        Curl.Reply history = api.get(workload + "/revisions");
        assertThat(history.each("latest")).containsExactly("false", "false", "true");
        assertThat(history.body().findValuesAsString("image")).containsExactly("v1", "v2", "v1");
        assertThat(history.body().findValuesAsString("rollbackTo")).containsExactly("1");
        assertThat(api.get(workload + "/events").each("message")).contains("Revision 3, a rollback to revision 1");
        assertThat(api.get("/audit?namespace=" + own).each("path")).contains("/api/v1" + workload + "/rollback");
        assertThat(submit("v1").text("/revision")).as("it is the very content").isEqualTo("3");
    }

    @Test
    void aRetryDoesNotFlipBackIfItHasTheKeyOrNamesTheRevision() {
        submit("v1");
        submit("v2");
        Curl keyed = api.with("Idempotency-Key", "once");

        assertThat(keyed.post(workload + "/rollback", "").text("/revision")).isEqualTo("3");
        assertThat(keyed.post(workload + "/rollback", "").text("/revision")).isEqualTo("3");
        assertThat(keyed.post(workload + "/rollback?revision=2", "").status()).isEqualTo(422);
        Curl.Reply named = api.post(workload + "/rollback", "{\"revision\": 1}");
        assertThat(named.text("/revision")).isEqualTo("3");
        assertThat(named.text("/warnings/0")).contains("nothing changes");
        assertThat(api.post(workload + "/rollback", "").text("/revision")).isEqualTo("4");
    }

    @Test
    void aRollbackPassesTheChecksLikeAnyRevision() {
        rollOut("v1");
        rollOut("v2");
        api.put("/namespaces/" + own + "/checks/gate", "{\"type\": \"external\", \"required\": true}");

        assertThat(api.post(workload + "/rollback?revision=1", "").text("/checks/0/outcome"))
                .isEqualTo("Pending");
        assertThat(api.get(workload).text("/placements/0/revision")).isEqualTo("2");

        api.put(workload + "/checks/gate", "{\"revision\": 3, \"outcome\": \"Passed\"}");
        assertThat(run(3).toString()).contains("\"image\":\"v1\"");
    }

    @Test
    void whatCannotBeRolledBackSaysWhy() {
        expectRefusal("", "", 404, "no workload");
        rollOut("v1");
        expectRefusal("", "", 409, "no earlier revision");
        rollOut("v2");
        expectRefusal("?revision=7", "", 404, "no revision 7");
        expectRefusal("?revision=0", "", 422, "at least 1");
        expectRefusal("?revision=1", "{\"revision\": 2}", 422, "differs");
        api.delete(workload);
        expectRefusal("", "", 409, "being deleted");
    }

    @Test
    void theLastTenAreKeptAndAnyThatStillRuns() {
        rollOut("v1");
        rollOut("v2");
        api.put("/namespaces/" + own + "/checks/gate", "{\"type\": \"external\", \"required\": true}");
        IntStream.rangeClosed(3, 14).forEach(number -> submit("v" + number));

        Curl.Reply first = api.get(workload + "/revisions?limit=2");
        assertThat(first.each("revision")).containsExactly("2", "5");
        assertThat(api.get(workload + "/revisions?continue=" + first.text("/continue"))
                        .each("revision"))
                .hasSize(9)
                .endsWith("14");
        expectRefusal("?revision=1", "", 404, "which are now 2, 5, 6");
        assertThat(api.post(workload + "/rollback?revision=2", "").text("/revision"))
                .isEqualTo("15");
    }

    @Test
    void largeManifestsComeOnPagesOfTheirOwn() {
        for (String letter : List.of("a", "b", "c")) {
            api.put(workload + "?clusterSelector=nowhere", configMap("c", letter.repeat(600_000)));
        }

        Curl.Reply first = api.get(workload + "/revisions");

        assertThat(first.each("revision")).containsExactly("1", "2");
        assertThat(api.get(workload + "/revisions?continue=" + first.text("/continue"))
                        .each("revision"))
                .containsExactly("3");
    }

    @Test
    void theShownManifestIsTheSameContentWhenSentAgain() {
        api.put(workload, bundle(deployment("web", 1, 1), placement("""
                clusterSelector: {matchLabels: {a: b}, matchExpressions: [{key: c, operator: Exists},
                  {key: d, operator: NotIn, values: [e]}]},
                tolerations: [{operator: Exists}, {key: k, value: v, effect: NoSchedule}, {key: empty}],
                prefer: [{matchLabels: {f: g}}], strategy: Pack, replicas: Divided, priority: 3, startWithin: 1m,
                giveUpAfter: 2h, failover: false, permit: {holdFor: 1m}, rollout: {maxConcurrent: 2},
                overrides: [{clusterSelector: {matchLabels: {h: i}}, target: {kind: Deployment},
                  patch: [{op: add, path: /spec/minReadySeconds, value: 5}]}]""")));
        JsonNode shown = api.get(workload + "/revisions").body().at("/items/0/manifest");

        assertThat(shown.at("/1/spec/replicas").asString()).isEqualTo("Divided");
        assertThat(shown.at("/1/spec").has("candidates")).isFalse();
        assertThat(api.put(workload, "{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": " + shown + "}")
                        .text("/revision"))
                .isEqualTo("1");
    }

    private void expectRefusal(String query, String body, int status, String detail) {
        Curl.Reply reply = api.post(workload + "/rollback" + query, body);
        assertThat(reply.status()).isEqualTo(status);
        assertThat(reply.text("/detail")).contains(detail);
    }

    private Delegation rollOut(String image) {
        Delegation run = run(submit(image).body().get("revision").asInt());
        agent.report(run, RunnableStatus.State.AVAILABLE, null, null);
        return run;
    }

    private Delegation run(int revision) {
        return agent.next(ServerMessage.Run.class, run -> run.delegation().revision() == revision)
                .delegation();
    }

    private Curl.Reply submit(String image) {
        return api.put(
                workload + "?clusterSelector=federation.dev/cluster=" + own, withImage(deployment("web", 1, 1), image));
    }
}
