package dev.federation.lab.member;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.kube.KubeApi;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.ServerMessage;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The agent's previous process may have sent a create twice, and the second may still be on its way. */
class RemovalAfterRestartTest extends ServiceScenario {
    @Test
    void aNewServiceAndItsConfigMapKeepTheirNamesUntilNoCreateCanBringThemBack() {
        run(1, Delegation.Tenure.NEW, configMap("a: b"), deployment(1, "serve"));
        agent.kill();
        List<ObjectRef> objects =
                List.of(new ObjectRef("v1", "ConfigMap", "c"), new ObjectRef("apps/v1", "Deployment", "web"));
        agent.order(ATTEMPT, new ServerMessage.Remove(ATTEMPT, "default", objects, ServerMessage.Remove.Cause.DELETED));

        agent.start();
        time.pass(KubeApi.CALL_TIMEOUT.minusSeconds(2));
        assertThat(calls).doesNotContain("delete Deployment", "delete ConfigMap");

        time.pass(Duration.ofSeconds(15));
        assertThat(calls).contains("delete Deployment", "delete ConfigMap");
        assertThat(agent.reports).contains(new Report.Ended(ATTEMPT, Report.Ending.REMOVED));
    }
}
