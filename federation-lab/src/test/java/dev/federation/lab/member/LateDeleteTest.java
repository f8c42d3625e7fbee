package dev.federation.lab.member;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.kube.KubeApiException;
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

/** A delete that was begun for an earlier order must not remove a companion that a workload now needs. */
class LateDeleteTest extends ServiceScenario {
    private static final ResourceType CONFIG_MAP = new ResourceType("v1", "ConfigMap", "configmaps");

    @Test
    void aNewcomerDoesNotRelyOnACompanionThatMayYetBeDeleted() {
        run(1, Delegation.Tenure.NEW, configMap("a: b"));
        String doomed = uid();
        gate = call -> {
            if (call.equals("delete ConfigMap")) {
                gate = any -> {};
                throw new KubeApiException(KubeApiException.NO_ANSWER, "NoAnswer", "the connection was lost");
            }
        };
        agent.order(
                ATTEMPT,
                new ServerMessage.Remove(
                        ATTEMPT,
                        "default",
                        List.of(new ObjectRef("v1", "ConfigMap", "c")),
                        ServerMessage.Remove.Cause.DELETED));

        run(new AttemptId(new UUID(0, 2), 1), 1, Delegation.Tenure.NEW, configMap("a: b"));
        time.pass(Duration.ofSeconds(5));

        assertThat(progress()).last().returns(true, Report.Progress::applied);
        assertThat(uid()).isNotEqualTo(doomed);
    }

    private String uid() {
        return ObjectTrees.uid(member.get(CONFIG_MAP, "default", "c").orElseThrow());
    }

    @Test
    void aPassThatWasOvertakenDoesNotGiveUpACompanionThatTheNextRevisionLists() {
        AttemptId other = new AttemptId(new UUID(0, 2), 1);
        ObjectRef shared = new ObjectRef("v1", "ConfigMap", "c");
        run(other, 1, Delegation.Tenure.NEW, configMap("a: b"));
        run(1, Delegation.Tenure.NEW, configMap("a: b"));
        String first = uid();
        ObjectRef gone = new ObjectRef("v1", "Secret", "s");
        gate = call -> {
            if (call.equals("get Secret")) {
                gate = any -> {};
                run(3, Delegation.Tenure.REVISED, configMap("a: b"));
            }
        };
        agent.order(
                ATTEMPT,
                new ServerMessage.Run(
                        new Delegation(ATTEMPT, 2, "default", List.of(), Set.of(), List.of(gone, shared))));
        time.pass(Duration.ofSeconds(5));

        agent.order(
                other, new ServerMessage.Remove(other, "default", List.of(shared), ServerMessage.Remove.Cause.DELETED));
        time.pass(Duration.ofSeconds(5));

        assertThat(calls).contains("get Secret").doesNotContain("delete ConfigMap");
        assertThat(uid()).isEqualTo(first);
    }
}
