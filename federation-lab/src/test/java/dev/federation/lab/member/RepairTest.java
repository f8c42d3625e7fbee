package dev.federation.lab.member;

import static dev.federation.api.wire.Delegation.Tenure.HELD;
import static dev.federation.api.wire.Delegation.Tenure.NEW;
import static dev.federation.api.wire.Delegation.Tenure.REVISED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.ServerMessage;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class RepairTest extends ServiceScenario {
    private static final AttemptId OTHER = new AttemptId(new UUID(0, 2), 1);
    private static final ResourceType CONFIG_MAP = new ResourceType("v1", "ConfigMap", "configmaps");
    private static final String POD = """
            {apiVersion: v1, kind: Pod, metadata: {name: once},
             spec: {restartPolicy: Never, containers: [{name: main}]}}
            """;

    @Test
    void aControllerThatFightsBackIsMetLessAndLessOften() {
        run(1, NEW, deployment(2, "serve"));

        for (int second = 0; second < 3600; second++) {
            scale(1);
            time.pass(Duration.ofSeconds(1));
        }
        assertThat(Collections.frequency(calls, "patch Deployment")).isBetween(12, 24);

        time.pass(Duration.ofMinutes(12));
        assertThat(web().at("/spec/replicas").asInt()).isEqualTo(2);
        for (int edit = 0; edit < 2; edit++) {
            scale(1);
            time.pass(Duration.ofSeconds(1));
            assertThat(web().at("/spec/replicas").asInt()).isEqualTo(2);
        }
    }

    @Test
    void aServiceAtRestCostsNoCalls() {
        run(1, NEW, configMap("a: b"), deployment(2, "serve"));
        time.pass(Duration.ofSeconds(10));
        calls.clear();

        time.pass(Duration.ofHours(1));

        assertThat(calls).isEmpty();
    }

    @Test
    void aSecretIsReadInTurnsAndNoLongerOnceItsWorkloadIsRemoved() {
        ResourceType type = new ResourceType("v1", "Secret", "secrets");
        run(1, NEW, "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: Yg==}}");

        member.patch(type, "default", "s", yaml("data: {a: null}"));
        time.pass(Duration.ofSeconds(5));

        assertThat(member.get(type, "default", "s").orElseThrow().at("/data/a").asString())
                .isEqualTo("Yg==");
        assertThat(calls).doesNotContain("watch Secret", "list Secret");

        agent.order(
                ATTEMPT,
                new ServerMessage.Remove(
                        ATTEMPT,
                        "default",
                        List.of(new ObjectRef("v1", "Secret", "s")),
                        ServerMessage.Remove.Cause.DELETED));
        calls.clear();
        time.pass(Duration.ofMinutes(1));

        assertThat(calls).isEmpty();
        assertThat(member.get(type, "default", "s")).isEmpty();
    }

    @Test
    void aKindThatMayNotBeWatchedIsReadInTurns() {
        forbidsWatches = true;
        run(1, NEW, configMap("a: b"));

        member.patch(CONFIG_MAP, "default", "c", yaml("data: {a: x}"));
        time.pass(Duration.ofSeconds(5));
        assertThat(value()).contains("b");

        forbidsWatches = false;
        time.pass(Duration.ofMinutes(2));
        calls.clear();
        time.pass(Duration.ofMinutes(2));
        assertThat(calls).isEmpty();
    }

    @Test
    void aSharedCompanionThatItsUsersDisagreeOnIsPutBackAsTheLatestRevisionMadeIt() {
        run(OTHER, 1, NEW, configMap("a: old"));
        run(OTHER, 2, REVISED, configMap("a: new"));
        run(ATTEMPT, 1, HELD, configMap("a: old"));
        time.pass(Duration.ofSeconds(10));
        assertThat(calls).containsOnlyOnce("patch ConfigMap");

        member.patch(CONFIG_MAP, "default", "c", yaml("{metadata: {labels: null, annotations: null}, data: {a: x}}"));
        time.pass(Duration.ofSeconds(10));
        assertThat(value()).contains("new");

        delete(CONFIG_MAP, "c");
        time.pass(Duration.ofSeconds(10));
        assertThat(value()).contains("new");
        assertThat(agent.reports)
                .filteredOn(Report.Observed.class::isInstance)
                .extracting(Report::attempt)
                .containsExactly(OTHER, OTHER);
    }

    @Test
    void theCompanionsOfABundleThatOnlyFinishesAreNotPutBack() {
        run(1, NEW, configMap("a: b"), POD);

        delete(CONFIG_MAP, "c");
        time.pass(Duration.ofMinutes(1));

        assertThat(value()).isEmpty();
    }

    @Test
    void aPodBesideAServiceIsNotCreatedAgain() {
        run(1, NEW, POD, deployment(1, "serve"));

        delete(ResourceType.POD, "once");
        delete(DEPLOYMENT, "web");
        time.pass(Duration.ofMinutes(1));

        assertThat(web().at("/status/readyReplicas").asInt()).isEqualTo(1);
        assertThat(calls).containsOnlyOnce("create Pod");
    }

    @Test
    void aPassingFaultDelaysARepairAndRefusesNothing() {
        run(1, NEW, configMap("a: b"), deployment(1, "serve"));
        gate = call -> {
            throw new KubeApiException(503, "Unavailable", "try again later");
        };
        delete(CONFIG_MAP, "c");
        time.pass(Duration.ofSeconds(30));

        gate = call -> {};
        time.pass(Duration.ofSeconds(2));

        assertThat(value()).contains("b");
        assertThat(progress()).allMatch(report -> report.applied() && report.refusal() == null);
    }

    private void scale(int replicas) {
        member.patch(DEPLOYMENT, "default", "web", yaml("spec: {replicas: " + replicas + "}"));
    }

    private void delete(ResourceType type, String name) {
        String uid = ObjectTrees.uid(member.get(type, "default", name).orElseThrow());
        member.delete(type, "default", name, new KubeApi.Deletion(uid, null, KubeApi.Propagation.BACKGROUND));
    }

    private Optional<String> value() {
        return member.get(CONFIG_MAP, "default", "c")
                .map(object -> object.at("/data/a").asString());
    }
}
