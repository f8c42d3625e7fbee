package dev.federation.server.feature.checks.kind;

import static dev.federation.server.support.Yaml.bundle;
import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.federation.api.wire.ServerMessage;
import dev.federation.server.support.Curl;
import dev.federation.server.support.NoBlocking;
import dev.federation.server.support.Receiver;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** The checks that call out, as an admin, a pipeline and a receiver see them. */
@Timeout(120)
@ExtendWith(NoBlocking.class)
class WebChecksIT {
    private static final AtomicInteger TESTS = new AtomicInteger();
    private static final String PASSED = "{\"outcome\": \"Passed\", \"message\": \"clean\"}";
    private static final String HTTP = """
            {"type": "http", "url": "%s", "secret": "whsec_hunter2+hunter2+hunter2+hunter2+",
             "headers": {"X-Key": "hunter2"}}""";
    private static final String PROMETHEUS = """
            {"type": "prometheus", "url": "%s", "query": "up", "threshold": {"operator": ">", "value": 0},
             "headers": {"X-Key": "hunter2"}}""";

    private final RunningServer server = RunningServer.shared();
    private final Curl api = new Curl(server);
    /** The name of this test's own namespace, and of its own cluster. */
    private final String own = "webchecks-" + TESTS.incrementAndGet();

    private final String check = "/namespaces/" + own + "/checks/gate";
    private final String workload = "/namespaces/" + own + "/workloads/p";

    @AutoClose
    private final SocketAgent agent = SocketAgent.join(server, own, 8);

    @AutoClose
    private final Receiver receiver = new Receiver();

    @Test
    void aDefinitionNeedsAnAllowedHostAndNeverShowsItsSecrets() {
        for (String definition : new String[] {HTTP, PROMETHEUS}) {
            Curl.Reply refused = api.put(check, definition.formatted("http://localhost:" + receiver.port()));
            Curl.Reply taken = api.put(check, definition.formatted(receiver.url()));

            assertThat(refused.status()).isEqualTo(422);
            assertThat(refused.text("/detail")).contains("localhost:", "federation.checks.allowed-hosts");
            assertThat(taken.body()).isEqualTo(api.get(check).body());
            assertThat(taken.body().toString())
                    .contains(receiver.url(), "X-Key")
                    .doesNotContain("hunter2");
        }
    }

    @Test
    void aPassAtOnceReleasesTheWorkloadAndTheReceiverSeesNoCompanion() throws Exception {
        api.put(check, HTTP.formatted(receiver.url()));
        assertThat(submit(bundle(configMap("c", "hunter3"), pod("p", 1))).text("/phase"))
                .isEqualTo("Waiting");

        Receiver.Request request = receiver.next();
        assertThat(request.body()).contains("\"cluster\":\"" + own, "[\"app\"]").doesNotContain("hunter");
        request.answer(200, PASSED);

        assertThat(agent.nextRun().revision()).isEqualTo(1);
        assertThat(api.get(workload).text("/checks/0/answeredBy")).isEqualTo(receiver.host());
    }

    @Test
    void onlyItsOwnTokenAnswersAQuestionAndOnlyWhileItIsOpen() throws Exception {
        api.put(check, HTTP.formatted(receiver.url()));
        submit(pod("p", 1));
        Receiver.Request superseded = receiver.next();
        submit(pod("p", 2));
        Receiver.Request current = receiver.next();
        current.answer(202, "");
        awaitMessage("waiting for " + receiver.host() + " to call back");

        assertThat(callBack(superseded, tokenOf(superseded), PASSED)).isEqualTo(409);
        assertThat(callBack(current, tokenOf(superseded), PASSED)).isEqualTo(401);
        assertThat(callBack(current, server.adminToken(), PASSED)).isEqualTo(401);
        assertThat(callBack(current, tokenOf(current), "{}")).isEqualTo(422);
        assertThat(new Curl(server, tokenOf(current)).get(workload).status()).isEqualTo(401);
        assertNothingWasSent();

        assertThat(callBack(current, tokenOf(current), PASSED)).isEqualTo(202);
        assertThat(agent.nextRun().revision()).isEqualTo(2);
        assertThat(callBack(current, tokenOf(current), PASSED)).isEqualTo(409);
        String id = current.json().at("/callback/url").stringValue().replaceAll(".*/", "");
        assertThat(api.get("/audit?subject=callback+" + id).each("outcome"))
                .containsExactlyInAnyOrder("Refused", "Done", "Refused");
    }

    @Test
    void aFailingCheckFailsThePipelineAndSoDoesOneThatIsStillRetryingAtTheTimeout() throws Exception {
        api.put(check, HTTP.formatted(receiver.url()));
        submit(pod("p", 1));
        receiver.next().answer(200, "{\"outcome\": \"Failed\", \"message\": \"2 CVEs\"}");
        Curl.Reply failed = api.get(workload + "/wait");
        assertThat(failed.status()).isEqualTo(424);
        assertThat(failed.body().toString()).contains("CheckFailed", "2 CVEs");

        receiver.refuseEverything();
        submit(bundle(pod("p", 1), placement("permit: {timeout: 1s, holdFor: 1s}")));
        Curl.Reply timedOut = api.get(workload + "/wait");
        assertThat(timedOut.status()).isEqualTo(424);
        assertThat(timedOut.text("/reason")).isEqualTo("PermitTimeout");
        assertNothingWasSent();
    }

    private void assertNothingWasSent() {
        agent.flush();
        assertThat(agent.unread()).noneMatch(ServerMessage.Run.class::isInstance);
    }

    private void awaitMessage(String message) {
        await().until(() -> api.get(workload).body().at("/checks/0/message").stringValue(""), message::equals);
    }

    private Curl.Reply submit(String manifest) {
        return api.put(workload + "?check=gate&clusterSelector=federation.dev/cluster=" + own, manifest);
    }

    private int callBack(Receiver.Request question, String token, String body) {
        String url = question.json().at("/callback/url").stringValue();
        assertThat(url).startsWith("https://federation.test/api/v1/");
        return new Curl(server, token)
                .post(url.substring(url.indexOf("/callbacks/")), body)
                .status();
    }

    private static String tokenOf(Receiver.Request question) {
        return question.json().at("/callback/token").stringValue();
    }
}
