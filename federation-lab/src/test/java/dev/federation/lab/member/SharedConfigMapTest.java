package dev.federation.lab.member;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.ServerMessage;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class SharedConfigMapTest extends ServiceScenario {
    private static final AttemptId OTHER = new AttemptId(new UUID(0, 2), 1);
    private static final ObjectRef SHARED = new ObjectRef("v1", "ConfigMap", "c");
    private static final ResourceType CONFIG_MAP = new ResourceType("v1", "ConfigMap", "configmaps");

    private static final String UNSCHEDULABLE = """
            {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1, template: {spec: {
             volumes: [{name: c, configMap: {name: c}}],
             containers: [{name: main, resources: {requests: {cpu: 500}}}]}}}}
            """;

    @Test
    void aConfigMapGoesWithItsLastUserAlthoughItsWritersWithdrawalIsNotConfirmedYet() {
        Delegation.Item shared = item(SHARED, yaml(configMap("a: b")));
        List<Delegation.Item> items =
                List.of(shared, item(new ObjectRef("apps/v1", "Deployment", "web"), yaml(UNSCHEDULABLE)));
        Delegation writer = new Delegation(ATTEMPT, 1, "default", items, Set.of(), List.of());
        agent.order(ATTEMPT, new ServerMessage.Run(writer));
        agent.order(
                OTHER,
                new ServerMessage.Run(new Delegation(OTHER, 1, "default", List.of(shared), Set.of(), List.of())));
        time.pass(Duration.ofSeconds(5));
        agent.order(ATTEMPT, new ServerMessage.Withdraw(writer));
        time.pass(Duration.ofSeconds(5));
        assertThat(agent.reports).contains(new Report.Ended(ATTEMPT, Report.Ending.WITHDRAWN));
        assertThat(member.get(CONFIG_MAP, "default", "c")).isPresent();

        agent.order(
                OTHER, new ServerMessage.Remove(OTHER, "default", List.of(SHARED), ServerMessage.Remove.Cause.DELETED));
        time.pass(Duration.ofSeconds(5));

        assertThat(member.get(CONFIG_MAP, "default", "c")).isEmpty();
    }

    @Test
    void aConfigMapThatAStuckUpdateHasDroppedAndNeverHadCanBeCreatedByAnotherWorkload() {
        Delegation.Item stuck = item(new ObjectRef("apps/v1", "Deployment", "web"), yaml(UNSCHEDULABLE));
        agent.order(
                ATTEMPT,
                new ServerMessage.Run(
                        new Delegation(ATTEMPT, 3, "default", List.of(stuck), Set.of(), List.of(SHARED))));
        Delegation.Item added = new Delegation.Item(
                SHARED, "c", yaml(configMap("a: b")), List.of(), List.of(), Delegation.Tenure.REVISED);

        agent.order(
                OTHER, new ServerMessage.Run(new Delegation(OTHER, 2, "default", List.of(added), Set.of(), List.of())));

        assertThat(member.get(CONFIG_MAP, "default", "c")).isPresent();
    }

    private static Delegation.Item item(ObjectRef ref, ObjectNode document) {
        return new Delegation.Item(ref, ref.name(), document, List.of(), List.of(), Delegation.Tenure.NEW);
    }
}
