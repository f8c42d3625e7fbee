package dev.federation.lab.member;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.ServerMessage;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.node.ObjectNode;

/** A create that got no answer, and reaches the API server only after its retry, or after the agent has restarted. */
class LateCreateTest {
    private static final AttemptId ATTEMPT = new AttemptId(new UUID(0, 1), 1);
    private static final ObjectRef POD = new ObjectRef("v1", "Pod", "once");

    private final VirtualTime time = new VirtualTime();
    private final SimulatedMember member = new SimulatedMember("sim", time, Duration.ofHours(1));
    private final VirtualAgent agent = new VirtualAgent(time, holdingBackTheFirstPod());
    private final Delegation delegation = delegation();
    private ObjectNode underWay;
    private boolean diesWithTheCreate;

    @ParameterizedTest
    @EnumSource(names = {"REMOVED", "WITHDRAWN"})
    void aPodKeepsItsNameUntilTheCreateCanNoLongerBringItBack(Report.Ending ending) {
        agent.start();
        agent.order(ATTEMPT, new ServerMessage.Run(delegation));
        time.pass(Duration.ofSeconds(1));
        assertThat(member.list(ListQuery.all(ResourceType.POD))).hasSize(1);

        agent.order(ATTEMPT, orderFor(ending));
        time.pass(KubeApi.CALL_TIMEOUT.minusSeconds(2));
        assertThatThrownBy(() -> member.create(ResourceType.POD, "default", underWay))
                .hasMessageContaining("exists already");

        time.pass(Duration.ofSeconds(15));
        assertThat(agent.reports).contains(new Report.Ended(ATTEMPT, ending));
        assertThat(member.list(ListQuery.all(ResourceType.POD))).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"REMOVED", "WITHDRAWN"})
    void aRestartedAgentReportsNoEndWhileACreateOfItsLastLifeMayLand(Report.Ending ending) {
        dieWithTheCreateUnderWay();
        agent.order(ATTEMPT, orderFor(ending));
        agent.start();

        time.pass(KubeApi.CALL_TIMEOUT.minusSeconds(2));
        assertThat(agent.reports)
                .containsExactly(new Report.Removing(
                        ATTEMPT, "a request from before the agent's restart may still create Pod once"));
        member.create(ResourceType.POD, "default", underWay);
        time.pass(Duration.ofSeconds(15));

        assertThat(agent.reports).contains(new Report.Ended(ATTEMPT, ending));
        assertThat(member.list(ListQuery.all(ResourceType.POD))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"REMOVED, true", "REMOVED, false", "WITHDRAWN, true", "WITHDRAWN, false"})
    void aPodKeepsItsNameAcrossARestartWhicheverLifeRepeatedTheCreate(Report.Ending ending, boolean firstLife) {
        if (firstLife) {
            agent.start();
            agent.order(ATTEMPT, new ServerMessage.Run(delegation));
            time.pass(Duration.ofSeconds(1));
            agent.kill();
        } else {
            dieWithTheCreateUnderWay();
        }
        agent.start();

        agent.order(ATTEMPT, orderFor(ending));
        time.pass(KubeApi.CALL_TIMEOUT.minusSeconds(2));
        assertThatThrownBy(() -> member.create(ResourceType.POD, "default", underWay))
                .hasMessageContaining("exists already");
        time.pass(Duration.ofSeconds(15));

        assertThat(agent.reports).contains(new Report.Ended(ATTEMPT, ending));
    }

    @ParameterizedTest
    @EnumSource(names = {"REMOVED", "WITHDRAWN"})
    void aRestartDoesNotDelayTheEndOfAnOlderPod(Report.Ending ending) {
        agent.start();
        agent.order(ATTEMPT, new ServerMessage.Run(delegation));
        time.pass(Duration.ofMinutes(1));
        agent.kill();
        agent.order(ATTEMPT, orderFor(ending));

        agent.start();

        assertThat(agent.reports).contains(new Report.Ended(ATTEMPT, ending));
    }

    @ParameterizedTest
    @EnumSource(names = {"REMOVED", "WITHDRAWN"})
    void aStartDoesNotDelayTheEndOfAnAttemptThatCameAfterIt(Report.Ending ending) {
        agent.start();

        agent.order(ATTEMPT, orderFor(ending));

        assertThat(agent.reports).contains(new Report.Ended(ATTEMPT, ending));
    }

    private static Delegation delegation() {
        ObjectNode document = ObjectTrees.of(Map.of("spec", Map.of("containers", List.of(Map.of("name", "main")))));
        Delegation.Item item = new Delegation.Item(POD, "d", document, List.of(), List.of(), Delegation.Tenure.NEW);
        return new Delegation(ATTEMPT, 1, "default", List.of(item), Set.of(), List.of());
    }

    private ServerMessage orderFor(Report.Ending ending) {
        return ending == Report.Ending.REMOVED
                ? new ServerMessage.Remove(ATTEMPT, "default", List.of(POD), ServerMessage.Remove.Cause.DELETED)
                : new ServerMessage.Withdraw(delegation);
    }

    private void dieWithTheCreateUnderWay() {
        diesWithTheCreate = true;
        agent.start();
        agent.order(ATTEMPT, new ServerMessage.Run(delegation));
        assertThat(underWay).isNotNull();
    }

    private KubeApi holdingBackTheFirstPod() {
        return (KubeApi) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {KubeApi.class}, (proxy, method, args) -> {
                    if (underWay == null && method.getName().equals("create") && args[0].equals(ResourceType.POD)) {
                        underWay = (ObjectNode) args[2];
                        if (diesWithTheCreate) {
                            agent.kill();
                        }
                        throw new KubeApiException(KubeApiException.NO_ANSWER, "NoAnswer", "the connection was lost");
                    }
                    try {
                        return method.invoke(member, args);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
