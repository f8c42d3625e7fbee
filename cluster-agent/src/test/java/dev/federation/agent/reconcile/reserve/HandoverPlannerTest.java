package dev.federation.agent.reconcile.reserve;

import static dev.federation.agent.Yamls.tree;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.cache.ObservedPod;
import dev.federation.agent.cache.ObservedStandIn;
import dev.federation.api.facts.Marks;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class HandoverPlannerTest {
    private static final String RUNNABLE = "federation.dev/runnable: Job.batch/x";
    private static final String TRIED = "conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]";

    private final HandoverPlanner handover = new HandoverPlanner();
    private final ObservedStandIn onA = standIn("a");
    private final ObservedStandIn onB = standIn("b");
    private final ObservedPod one = pod("one", "", TRIED);
    private final ObservedPod oneNominated = pod("one", "", TRIED + ", nominatedNodeName: a");
    private final ObservedPod two = pod("two", "", TRIED);
    private Instant now = Instant.EPOCH;

    @Test
    void podsTakeTurnsAndANominationThatIsClearedIsSetAgain() {
        assertThat(next(List.of(onA, onB), pod("one", "", "")))
                .as("before the scheduler has tried it")
                .isEmpty();
        assertThat(next(List.of(onA, onB), one, two)).hasValue(new HandoverPlanner.Nominate(one.metadata(), "a"));
        assertThat(next(List.of(onA, onB), oneNominated, two)).hasValue(release(onA));
        assertThat(next(List.of(onB), oneNominated, two)).isEmpty();
        assertThat(next(List.of(onB), one, two)).hasValue(new HandoverPlanner.Nominate(one.metadata(), "a"));

        assertThat(next(List.of(onB), pod("one", "nodeName: a", ""), two))
                .hasValue(new HandoverPlanner.Nominate(two.metadata(), "b"));
    }

    @Test
    void aPodThatLostItsRoomDoesNotTakeItsSiblings() {
        next(List.of(onA, onB), oneNominated, two);

        now = now.plus(HandoverPlanner.TURN_TIMEOUT);

        assertThat(next(List.of(onB), one, two)).hasValue(new HandoverPlanner.Nominate(two.metadata(), "b"));
    }

    @Test
    void noRoomIsKeptForAPodThatItsUserHasGated() {
        assertThat(next(List.of(onA, onB), pod("one", "schedulingGates: [{name: later}]", "")))
                .hasValue(release(onB));
    }

    @Test
    void ourGateIsLiftedOnlyOnceTheStandInIsGone() {
        ObservedPod gated = pod("one", "schedulingGates: [{name: federation.dev/handover}]", "nominatedNodeName: a");

        assertThat(next(List.of(onA), gated)).hasValue(release(onA));
        assertThat(next(List.of(), gated)).hasValue(new HandoverPlanner.LiftGate(gated));
        assertThat(new HandoverPlanner().next(List.of(), List.of(gated), now))
                .as("after a restart")
                .hasValue(new HandoverPlanner.LiftGate(gated));
    }

    private Optional<HandoverPlanner.Step> next(List<ObservedStandIn> standIns, ObservedPod... pods) {
        return handover.next(standIns, List.of(pods), now);
    }

    private static HandoverPlanner.Step release(ObservedStandIn standIn) {
        return new HandoverPlanner.Release(List.of(standIn.metadata()));
    }

    private static ObservedStandIn standIn(String node) {
        return ObservedStandIn.of(tree("{metadata: {uid: %s, annotations: {%s, %s: '2'}}, spec: {nodeName: %s}}"
                .formatted(node, RUNNABLE, Marks.STAND_INS, node)));
    }

    private static ObservedPod pod(String name, String spec, String status) {
        return ObservedPod.of(tree("{metadata: {name: %s, uid: %s, annotations: {%s}}, spec: {%s}, status: {%s}}"
                .formatted(name, name, RUNNABLE, spec, status)));
    }
}
