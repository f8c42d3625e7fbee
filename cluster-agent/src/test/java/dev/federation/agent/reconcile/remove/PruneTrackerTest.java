package dev.federation.agent.reconcile.remove;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.Yamls;
import dev.federation.agent.status.RunnableProgress;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.RunnableKind;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report.Start;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.RunnableStatus.State;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PruneTrackerTest {
    private static final AttemptId ATTEMPT = new AttemptId(new UUID(1, 1), 1);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        DEPLOYMENT | ''                    | RUNNING   | false
        DEPLOYMENT | ''                    | AVAILABLE | true
        POD        | ''                    | PENDING   | false
        POD        | restartPolicy: Always | RUNNING   | false
        POD        | ''                    | AVAILABLE | true
        POD        | restartPolicy: Never  | PENDING   | true
        JOB        | ''                    | PENDING   | true
        """)
    void droppedObjectsWaitForEverySuccessorThatServes(RunnableKind kind, String spec, State state, boolean due) {
        Delegation.Item item = Yamls.item(kind, "spec: {%s}".formatted(spec));
        PruneTracker pruneTracker = new PruneTracker(ATTEMPT);
        pruneTracker.orderReceived(
                new Delegation(ATTEMPT, 2, "ci", List.of(item), Set.of(), List.of(kind.named("old"))), false);
        RunnableStatus status = new RunnableStatus(item.ref(), item.digest(), state, 1, 0, null, null, null, List.of());

        assertThat(pruneTracker.isDue(Map.of(item, new RunnableProgress(status, Start.BOUND, false))))
                .isEqualTo(due);
    }
}
