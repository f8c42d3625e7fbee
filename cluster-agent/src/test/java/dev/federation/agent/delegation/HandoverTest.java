package dev.federation.agent.delegation;

import static dev.federation.agent.Yamls.tree;
import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.inventory.SeenPod;
import dev.federation.agent.inventory.SeenStandIn;
import dev.federation.api.facts.Marks;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class HandoverTest {
    private static final String RUNNABLE = "federation.dev/runnable: Job.batch/x";
    private static final String TRIED = "conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]";

    private final Handover handover = new Handover();
    private final SeenStandIn onA = standIn("a");
    private final SeenStandIn onB = standIn("b");
    private final SeenPod one = pod("one", "", TRIED);
    private final SeenPod oneNominated = pod("one", "", TRIED + ", nominatedNodeName: a");
    private final SeenPod two = pod("two", "", TRIED);
    private Instant now = Instant.EPOCH;

    @Test
    void podsTakeTurnsAndANominationThatIsClearedIsSetAgain() {
        assertThat(next(List.of(onA, onB), pod("one", "", "")))
                .as("before the scheduler has tried it")
                .isEmpty();
        assertThat(next(List.of(onA, onB), one, two)).hasValue(new Handover.Nominate(one.metadata(), "a"));
        assertThat(next(List.of(onA, onB), oneNominated, two)).hasValue(release(onA));
        assertThat(next(List.of(onB), oneNominated, two)).isEmpty();
        assertThat(next(List.of(onB), one, two)).hasValue(new Handover.Nominate(one.metadata(), "a"));

        assertThat(next(List.of(onB), pod("one", "nodeName: a", ""), two))
                .hasValue(new Handover.Nominate(two.metadata(), "b"));
    }

    @Test
    void aPodThatLostItsRoomDoesNotTakeItsSiblings() {
        next(List.of(onA, onB), oneNominated, two);

        now = now.plus(Handover.TURN_LASTS);

        assertThat(next(List.of(onB), one, two)).hasValue(new Handover.Nominate(two.metadata(), "b"));
    }

    @Test
    void noRoomIsKeptForAPodThatItsUserHasGated() {
        assertThat(next(List.of(onA, onB), pod("one", "schedulingGates: [{name: later}]", "")))
                .hasValue(release(onB));
    }

    @Test
    void ourGateIsLiftedOnlyOnceTheStandInIsGone() {
        SeenPod gated = pod("one", "schedulingGates: [{name: federation.dev/handover}]", "nominatedNodeName: a");

        assertThat(next(List.of(onA), gated)).hasValue(release(onA));
        assertThat(next(List.of(), gated)).hasValue(new Handover.LiftGate(gated));
        assertThat(new Handover().next(List.of(), List.of(gated), now))
                .as("after a restart")
                .hasValue(new Handover.LiftGate(gated));
    }

    private Optional<Handover.Step> next(List<SeenStandIn> standIns, SeenPod... pods) {
        return handover.next(standIns, List.of(pods), now);
    }

    private static Handover.Step release(SeenStandIn standIn) {
        return new Handover.Release(List.of(standIn.metadata()));
    }

    private static SeenStandIn standIn(String node) {
        return SeenStandIn.of(tree("{metadata: {uid: %s, annotations: {%s, %s: '2'}}, spec: {nodeName: %s}}"
                .formatted(node, RUNNABLE, Marks.STAND_INS, node)));
    }

    private static SeenPod pod(String name, String spec, String status) {
        return SeenPod.of(tree("{metadata: {name: %s, uid: %s, annotations: {%s}}, spec: {%s}, status: {%s}}"
                .formatted(name, name, RUNNABLE, spec, status)));
    }
}
