package dev.federation.lab.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.member.MemberException;
import dev.federation.agent.member.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.ServerMessage;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** A delete that was not answered, and may reach the API server after another workload has come to need the object. */
class LateDeleteTest extends ServiceScenario {
    private static final ResourceType CONFIG_MAP = new ResourceType("v1", "ConfigMap", "configmaps");

    @Test
    void aNewcomerDoesNotRelyOnACompanionThatMayYetBeDeleted() {
        run(1, Delegation.Tenure.NEW, configMap("a: b"));
        String doomed = uid();
        gate = call -> {
            if (call.equals("delete ConfigMap")) {
                gate = any -> {};
                throw new MemberException(MemberException.NO_ANSWER, "NoAnswer", "the connection was lost");
            }
        };
        agent.order(
                ATTEMPT, new ServerMessage.Remove(ATTEMPT, "default", List.of(new ObjectRef("v1", "ConfigMap", "c"))));

        run(new AttemptId(new UUID(0, 2), 1), 1, Delegation.Tenure.NEW, configMap("a: b"));
        time.pass(Duration.ofSeconds(5));

        assertThat(progress()).last().returns(true, Report.Progress::applied);
        assertThat(uid()).isNotEqualTo(doomed);
    }

    private String uid() {
        return Trees.uid(member.get(CONFIG_MAP, "default", "c").orElseThrow());
    }
}
