package dev.federation.lab.member;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.ServerMessage;
import dev.federation.lab.kube.Machine;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** A withdrawal that an agent began before it crashed. */
class BrokenWithdrawalTest {
    private static final AttemptId ATTEMPT = new AttemptId(new UUID(0, 1), 1);
    private static final ResourceType JOB = ResourceType.of(RunnableKind.JOB);

    private final VirtualTime time = new VirtualTime();
    private final SimulatedMember member = new SimulatedMember("sim", time, Duration.ofHours(1));
    private final VirtualAgent agent = new VirtualAgent(time, member);

    @Test
    void aJobThatIsGoneIsNotKeptForThePodsThatWereBoundMeanwhile() {
        Map<String, Object> pod = Map.of("restartPolicy", "Never", "containers", List.of(Map.of("name", "main")));
        ObjectNode document = ObjectTrees.of(Map.of("spec", Map.of("template", Map.of("spec", pod))));
        Delegation.Item item = new Delegation.Item(
                new ObjectRef("batch/v1", "Job", "once"), "d", document, List.of(), List.of(), Delegation.Tenure.NEW);
        agent.start();
        agent.order(
                ATTEMPT,
                new ServerMessage.Run(new Delegation(ATTEMPT, 1, "default", List.of(item), Set.of(), List.of())));
        time.pass(Duration.ofSeconds(1));
        agent.kill();
        agent.order(
                ATTEMPT,
                new ServerMessage.Withdraw(
                        new Delegation(ATTEMPT, 1, "default", List.of(item), Set.of("d"), List.of())));
        String uid = ObjectTrees.uid(member.get(JOB, "default", "once").orElseThrow());
        member.delete(JOB, "default", "once", new KubeApi.Deletion(uid, null, KubeApi.Propagation.ORPHAN));
        member.addNode(Machine.named("late"));
        time.pass(Duration.ofSeconds(1));

        agent.start();
        time.pass(Duration.ofSeconds(15));

        assertThat(agent.reports)
                .filteredOn(Report.Ended.class::isInstance)
                .containsExactly(new Report.Ended(ATTEMPT, Report.Ending.INTERRUPTED));
        assertThat(member.list(ListQuery.all(ResourceType.POD))).isEmpty();
    }

    @Test
    void aPodThatWasTakenBackIsNotKeptForAnotherThatWasBoundMeanwhile() {
        ObjectNode document = ObjectTrees.of(
                Map.of("spec", Map.of("restartPolicy", "Never", "containers", List.of(Map.of("name", "main")))));
        List<Delegation.Item> items = Stream.of("first", "second")
                .map(name -> new Delegation.Item(
                        new ObjectRef("v1", "Pod", name), name, document, List.of(), List.of(), Delegation.Tenure.NEW))
                .toList();
        agent.start();
        agent.order(ATTEMPT, new ServerMessage.Run(new Delegation(ATTEMPT, 1, "default", items, Set.of(), List.of())));
        time.pass(Duration.ofMinutes(1));
        agent.kill();
        agent.order(
                ATTEMPT,
                new ServerMessage.Withdraw(
                        new Delegation(ATTEMPT, 1, "default", items, Set.of("first", "second"), List.of())));
        String uid =
                ObjectTrees.uid(member.get(ResourceType.POD, "default", "first").orElseThrow());
        member.delete(
                ResourceType.POD, "default", "first", new KubeApi.Deletion(uid, null, KubeApi.Propagation.ORPHAN));
        member.addNode(Machine.named("late"));
        time.pass(Duration.ofSeconds(1));

        agent.start();
        time.pass(Duration.ofSeconds(15));

        assertThat(agent.reports).contains(new Report.Ended(ATTEMPT, Report.Ending.INTERRUPTED));
    }
}
