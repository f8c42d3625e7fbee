package dev.federation.lab.member;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.MarkedObject;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.ServerMessage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StrayCompanionTest extends ServiceScenario {
    private static final AttemptId OTHER = new AttemptId(new UUID(0, 2), 1);
    private static final ResourceType CONFIG_MAP = new ResourceType("v1", "ConfigMap", "configmaps");

    @ParameterizedTest
    @CsvSource({"c, true", "another, false"})
    void aCompanionOutlastsItsLastWorkloadIfThePodsOfAStrayMountIt(String mounted, boolean stays) {
        String web = deployment(1, "serve")
                .replace(
                        "{containers:",
                        "{volumes: [{name: v, configMap: {name: %s, optional: true}}], containers:".formatted(mounted));
        run(1, Delegation.Tenure.NEW, configMap("a: b"), web);
        agent.loseOrders();
        agent.stopServer();
        agent.startServer();
        time.pass(Duration.ofSeconds(10));

        run(OTHER, 1, Delegation.Tenure.NEW, configMap("a: b"));
        agent.order(
                OTHER,
                new ServerMessage.Remove(
                        OTHER,
                        "default",
                        List.of(new ObjectRef("v1", "ConfigMap", "c")),
                        ServerMessage.Remove.Cause.DELETED));
        time.pass(Duration.ofSeconds(1));

        assertThat(agent.reports).contains(new Report.Ended(OTHER, Report.Ending.REMOVED));
        assertThat(member.get(CONFIG_MAP, "default", "c").isPresent()).isEqualTo(stays);
    }

    @Test
    void whatALostRevisionAddedToAnAttemptCanBeDeletedAsAStrayAndWhatIsOrderedCannot() {
        String web = deployment(1, "serve");
        run(1, Delegation.Tenure.NEW, web);
        run(2, Delegation.Tenure.REVISED, web, web.replace("name: web", "name: added"));
        run(1, Delegation.Tenure.HELD, web);

        assertThat(deleteAsStray("added")).isNull();
        assertThat(deleteAsStray("web")).endsWith("belongs to a workload");

        assertThat(member.get(DEPLOYMENT, "default", "added")).isEmpty();
        assertThat(member.get(DEPLOYMENT, "default", "web")).isPresent();
    }

    private String deleteAsStray(String name) {
        List<MarkedObject> found = ((AgentReply.Surveyed) agent.ask(new AgentRequest.Survey(Map.of())))
                .objects().stream()
                        .filter(object -> object.ref().name().equals(name))
                        .toList();
        assertThat(found).hasSize(1);
        return ((AgentReply.StraysRemoved) agent.ask(new AgentRequest.RemoveStrays(found))).objection();
    }
}
