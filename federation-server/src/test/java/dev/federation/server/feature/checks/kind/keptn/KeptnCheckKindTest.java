package dev.federation.server.feature.checks.kind.keptn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.federation.api.json.Field;
import dev.federation.api.json.InvalidField;
import dev.federation.api.json.Json;
import dev.federation.api.manifest.validate.BundleObject;
import dev.federation.api.rest.CheckOutcome;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.CheckResult;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.feature.checks.kind.CheckInput;
import dev.federation.server.runtime.agents.AgentRequestChannel;
import dev.federation.server.support.RecordingLink;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeptnCheckKindTest {
    private final AgentRequestChannel channel = new AgentRequestChannel();
    private final RecordingLink staging = new RecordingLink("staging");
    private final List<CheckResult> results = new CopyOnWriteArrayList<>();
    private List<BundleObject> patched = List.of();

    @Test
    void itSaysWhatItWaitsForAndPassesWithTheLastRunnable() {
        ask("{\"cluster\": \"staging\"}", "A:workload=web", "A:workload=db", "A:workload=web");
        awaitLast(CheckResult.pending(
                "KeptnWorkloadVersion shop/web-web-3 in cluster staging: its agent is not connected"));

        channel.serve(staging).subscribe();
        answer(1, "Succeeded");
        answer(2, "succeeded");
        awaitLast(CheckResult.pending("KeptnWorkloadVersion shop/db-db-3 in cluster staging: "
                + "its preDeploymentEvaluationStatus is succeeded"));

        answer(2, "Succeeded");
        awaitLast(CheckResult.passed("All 2 KeptnWorkloadVersions in cluster staging have passed", "cluster staging"));
        awaitAllCancelled(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Failed", "Deprecated", "Warning"})
    void oneFailureIsEnough(String status) {
        channel.serve(staging).subscribe();
        ask("{\"cluster\": \"staging\", \"namespace\": \"trial\"}", "A:workload=web", "A:workload=db");

        answer(2, status);

        awaitLast(CheckResult.failed(
                "KeptnWorkloadVersion trial/db-db-3 in cluster staging: its preDeploymentEvaluationStatus is " + status,
                "cluster staging"));
        assertThat(staging.asks().get(1).request()).isEqualTo(new AgentRequest.WatchKeptn("trial", "db-db-3"));
        awaitAllCancelled(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            web:2 | web:3 | false | but not for image web:3: ReplicaSet r has web:2
            web:3 | bad:1 | false | but not for image bad:1: ReplicaSet r has web:3
            web:3 | web:3 | true  | but ReplicaSet r has changed since Keptn evaluated that version
            """)
    void aSuccessOfOtherContentFails(String passed, String overridden, boolean newer, String why) {
        channel.serve(staging).subscribe();
        patched = List.of(KeptnVersionNameTest.runnable("Deployment", "", "A:workload=web A:version=3", overridden));
        ask("{\"cluster\": \"staging\"}", "A:workload=web");

        answer(
                1,
                new AgentReply.KeptnStatus(
                        "Succeeded", new AgentReply.KeptnStatus.Owner("ReplicaSet r", List.of(passed), newer)));

        await().untilAsserted(() -> assertThat(results)
                .anyMatch(result -> result.outcome() == CheckOutcome.FAILED
                        && result.message().contains(why)));
    }

    @Test
    void anAgentThatGivesNoImagesLetsNothingThroughAndIsToBeUpgraded() {
        channel.serve(staging).subscribe();
        ask("{\"cluster\": \"staging\"}", "A:workload=web");

        answer(
                1,
                Json.MAPPER.readValue("{\"type\": \"KeptnStatus\", \"evaluation\": \"Succeeded\"}", AgentReply.class));

        await().untilAsserted(() ->
                assertThat(results).anyMatch(result -> result.message().endsWith("upgrade the agent")));
        assertThat(results).noneMatch(CheckResult::isFinal);
    }

    @Test
    void aWorkloadThatNamesNoObjectFails() {
        ask("{\"cluster\": \"staging\"}", "A:workload=web", "");
        ask("{\"cluster\": \"staging\"}");

        assertThat(results).extracting(CheckResult::outcome).containsExactly(CheckOutcome.FAILED, CheckOutcome.FAILED);
        assertThat(results.get(0).message()).contains("keptn.sh/workload");
        assertThat(results.get(1).message()).contains("no pods");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                  | cluster: is required
            {"cluster": "a", "namespace": ""}   | namespace: a name must not be empty
            {"cluster": "a", "name": "b"}       | name: unknown field
            """)
    void wrongSettingsAreRefused(String settings, String problem) {
        assertThatThrownBy(() -> ask(settings)).isInstanceOf(InvalidField.class).hasMessageContaining(problem);
    }

    private void ask(String settings, String... pods) {
        CheckRequest checkRequest = new CheckRequest(
                new UUID(0, 1),
                new WorkloadKey("shop", "web"),
                1,
                "keptn",
                new UUID(0, 2),
                "prod",
                Instant.MAX,
                0,
                false);
        List<BundleObject> runnables = Stream.of(pods)
                .map(pod -> KeptnVersionNameTest.runnable("Deployment", "", pod + " A:version=3", "web:3"))
                .toList();
        new KeptnCheckKind(channel)
                .read("shop", Field.of(Json.MAPPER.readTree(settings)))
                .run(new CheckInput(checkRequest, Map.of(), runnables, patched))
                .subscribe(results::add);
    }

    private void answer(long id, String status) {
        answer(
                id,
                new AgentReply.KeptnStatus(
                        status, new AgentReply.KeptnStatus.Owner("ReplicaSet r", List.of("web:3"), false)));
    }

    private void answer(long id, AgentReply reply) {
        channel.answered(staging, new AgentMessage.Answer(id, reply)).block();
    }

    private void awaitLast(CheckResult result) {
        await().untilAsserted(() -> assertThat(results).endsWith(result));
    }

    private void awaitAllCancelled(int asks) {
        await().untilAsserted(() -> assertThat(staging.sent)
                .filteredOn(ServerMessage.Cancel.class::isInstance)
                .hasSize(asks));
        assertThat(staging.asks()).hasSize(asks);
    }
}
