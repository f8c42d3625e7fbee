package dev.federation.server.feature.checks;

import static dev.federation.server.support.Yaml.bundle;
import static dev.federation.server.support.Yaml.configMap;
import static dev.federation.server.support.Yaml.job;
import static dev.federation.server.support.Yaml.placement;
import static dev.federation.server.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.support.Curl;
import dev.federation.server.support.RunningServer;
import dev.federation.server.support.SocketAgent;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;

@Timeout(120)
class PermitRoutesIT {
    private static final AtomicInteger TESTS = new AtomicInteger();
    private static final String EXTERNAL = "{\"type\": \"external\"}";
    private static final String MIGRATION = """
            {"type": "job", "job": {"apiVersion": "batch/v1", "kind": "Job", "spec": {"template": {"spec": {
              "restartPolicy": "Never",
              "containers": [{"name": "main", "image": "migrate", "env": [{"name": "OWN", "value": "x"}]}]}}}}}""";

    private final RunningServer server = RunningServer.shared();
    private final Curl api = new Curl(server);
    /** The name of this test's own namespace, and of its own cluster. */
    private final String own = "permit-" + TESTS.incrementAndGet();

    private final String checks = "/namespaces/" + own + "/checks";
    private final String workload = "/namespaces/" + own + "/workloads/p";
    private final SocketAgent agent = SocketAgent.join(server, own, 8);

    @AfterEach
    void hangUp() {
        agent.close();
    }

    @Test
    void anApproverReleasesAWorkloadAndIsRecorded() {
        assertThat(api.put(checks + "/ok", EXTERNAL).status()).isEqualTo(201);
        JsonNode approver = server.issueToken("{\"role\": \"approver\", \"namespaces\": [\"%s\"]}".formatted(own));
        Curl asApprover = new Curl(server, approver.path("token").asString());
        assertThat(submit("&check=ok", pod("p", 1)).text("/phase")).isEqualTo("Waiting");
        assertThat(asApprover.put(workload + "/checks/ok", answer(2, "Passed")).status())
                .isEqualTo(409);
        assertThat(asApprover
                        .put(workload + "/checks/other", answer(1, "Passed"))
                        .status())
                .isEqualTo(404);
        assertThat(agent.unread()).noneMatch(ServerMessage.Run.class::isInstance);

        Curl.Reply approved = asApprover.put(workload + "/checks/ok", answer(1, "Passed"));

        assertThat(Stream.of("/phase", "/checks/0/outcome", "/checks/0/message", "/checks/0/answeredBy")
                        .map(approved::text))
                .containsExactly(
                        "Placed",
                        "Passed",
                        "looks<U+0000> fine",
                        "token " + approver.path("id").asString());
        assertThat(agent.nextRun().revision()).isEqualTo(1);
    }

    @Test
    void aRequiredCheckCannotBeDroppedAndItsFailureFailsThePipeline() {
        api.put(checks + "/ok", EXTERNAL);
        api.put(checks + "/policy", "{\"type\": \"external\", \"required\": true}");

        Curl.Reply submitted = submit("&check=ok", bundle(pod("p", 1), placement("checks: []")));
        api.put(workload + "/checks/policy", answer(1, "Failed"));

        assertThat(submitted.text("/message")).isEqualTo("Waiting for checks ok, policy");
        Curl.Reply waited = api.get(workload + "/wait");
        assertThat(waited.status()).isEqualTo(424);
        assertThat(waited.text("/reason")).isEqualTo("CheckFailed");
    }

    @Test
    void definitionsAreListedChangedAndDeleted() {
        api.put(checks + "/migrate", MIGRATION);
        api.put(checks + "/ok", EXTERNAL);
        Curl viewer = new Curl(
                server,
                server.issueToken("{\"role\": \"viewer\", \"namespaces\": [\"*\"]}")
                        .path("token")
                        .asString());

        assertThat(api.put(checks + "/ok", EXTERNAL).status()).isEqualTo(200);
        assertThat(viewer.get(checks).each("type")).containsExactly("job", "external");
        assertThat(api.get(checks + "/migrate").text("/job/kind")).isEqualTo("Job");
        assertThat(viewer.get(checks + "/migrate").body().has("job")).isFalse();
        assertThat(api.delete(checks + "/ok").status()).isEqualTo(204);
        assertThat(api.get(checks + "/ok").status()).isEqualTo(404);

        for (Curl.Reply unknown : List.of(
                submit("&check=ok", pod("p", 1)), api.post("/namespaces/" + own + "/explain?check=ok", pod("p", 1)))) {
            assertThat(unknown.status()).isEqualTo(422);
            assertThat(unknown.text("/detail"))
                    .isEqualTo("No check ok is defined in namespace " + own + ", which has migrate");
        }
    }

    @Test
    void whatIsWrongInADefinitionOrAnAnswerIsNamed() {
        Map<String, String> definitions = Map.of(
                "{}",
                "type: is required",
                "{\"type\": \"manual\"}",
                "type: must be one of [external, http,",
                "{\"type\": \"external\", \"requierd\": true}",
                "requierd: unknown field",
                "{\"type\": \"job\"}",
                "job: is required",
                MIGRATION.replace("\"Job\"", "\"Pod\""),
                "job: must be a Job",
                MIGRATION.replace("\"Never\"", "3"),
                "spec.template.spec.restartPolicy");
        Map<String, String> answers = Map.of(
                "{\"outcome\": \"Passed\"}",
                "revision: is required",
                answer(1, "Pending"),
                "outcome: must be Passed or Failed");

        definitions.forEach((body, words) -> assertUnprocessable(api.put(checks + "/c", body), words));
        answers.forEach((body, words) -> assertUnprocessable(api.put(workload + "/checks/c", body), words));
        assertUnprocessable(api.put(checks + "/No_Name", EXTERNAL), "check name: ");
    }

    @Test
    void aChecksJobRunsFirstInTheChosenClusterAndIsToldOfTheWorkloadAsText() {
        api.put(checks + "/migrate", MIGRATION);
        submit("&check=migrate", pod("p", 1).replace("image: app", "image: 'app:$(OWN)'"));

        Delegation migration = agent.nextRun();
        assertThat(migration.objects().get(0).ref().name()).matches("p-migrate-[0-9a-f]{10}");
        assertThat(migration
                        .objects()
                        .get(0)
                        .document()
                        .at("/spec/template/spec/containers/0/env")
                        .values())
                .extracting(variable -> variable.path("value").asString())
                .containsExactly(own, "p", "1", own, "app:$$(OWN)", "x");
        assertThat(api.get(workload).text("/phase")).isEqualTo("Waiting");

        agent.report(migration, RunnableStatus.State.SUCCEEDED, 0, null);
        assertThat(agent.nextRun().objects().get(0).ref().name()).isEqualTo("p");
    }

    @Test
    void aCandidateIsSentNoCompanionUntilItHasWon() {

        submit("", bundle(configMap("c", "hunter2"), job("j", 1, 1), placement("candidates: 2")));

        Delegation reserved = agent.next(ServerMessage.Reserve.class).delegation();
        assertThat(reserved.toString()).contains("parallelism").doesNotContain("hunter2");

        agent.report(new Report.Reservation(reserved.attempt(), Report.Room.RESERVED, null));
        assertThat(agent.next(ServerMessage.Allow.class).toString()).contains("hunter2");
    }

    private Curl.Reply submit(String query, String manifest) {
        return api.put(workload + "?clusterSelector=federation.dev/cluster=" + own + query, manifest);
    }

    private static String answer(int revision, String outcome) {
        return "{\"revision\": %d, \"outcome\": \"%s\", \"message\": \"looks\\u0000\\nfine\"}"
                .formatted(revision, outcome);
    }

    private static void assertUnprocessable(Curl.Reply reply, String words) {
        assertThat(reply.text("/detail")).contains(words);
        assertThat(reply.status()).isEqualTo(422);
    }
}
