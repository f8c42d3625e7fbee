package dev.federation.lab.member;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.ServerMessage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** When a Pod that the server has stored loses its finalizer. The Pods fit no node, so none starts. */
class FinalizerTest {

    private final VirtualTime time = new VirtualTime();
    private final SimulatedMember member = new SimulatedMember("sim", time, Duration.ofHours(1));
    private final VirtualAgent agent = new VirtualAgent(time, member);

    @BeforeEach
    void start() {
        agent.start();
    }

    @Test
    void itGoesOnceNoOtherPodIsBeingPlaced() {
        placeAndStore(0);
        assertThat(hasFinalizer(0)).isTrue();

        time.pass(Duration.ofMillis(100));
        assertThat(hasFinalizer(0)).isFalse();
    }

    @Test
    void anEndlessStreamOfPodsDelaysItForTenSecondsAtMost() {
        for (int pod = 0; pod < 210; pod++) {
            placeAndStore(pod);
            time.pass(Duration.ofMillis(50));
        }

        assertThat(hasFinalizer(0)).isFalse();
        assertThat(hasFinalizer(20)).isTrue();
    }

    @Test
    void aPodThatStartsOrIsDeletedDoesNotWait() {
        placeAndStore(0);
        placeAndStore(1);

        member.patchStatus(
                ResourceType.POD, "default", "pod-0", ObjectTrees.of(Map.of("status", Map.of("phase", "Running"))));
        String uid =
                ObjectTrees.uid(member.get(ResourceType.POD, "default", "pod-1").orElseThrow());
        member.delete(
                ResourceType.POD, "default", "pod-1", new KubeApi.Deletion(uid, null, KubeApi.Propagation.BACKGROUND));
        time.pass(Duration.ofMillis(20));

        assertThat(hasFinalizer(0)).isFalse();
        assertThat(member.get(ResourceType.POD, "default", "pod-1")).isEmpty();
    }

    private void placeAndStore(int pod) {
        AttemptId attempt = new AttemptId(new UUID(0, pod), 1);
        ObjectNode document = ObjectTrees.of(Map.of("spec", Map.of("containers", List.of(Map.of("name", "main")))));
        Delegation.Item item = new Delegation.Item(
                new ObjectRef("v1", "Pod", "pod-" + pod), "d", document, List.of(), List.of(), Delegation.Tenure.NEW);
        agent.order(
                attempt,
                new ServerMessage.Run(new Delegation(attempt, 1, "default", List.of(item), Set.of(), List.of())));
        agent.order(attempt, new ServerMessage.Stored(attempt, Set.of("d")));
    }

    private boolean hasFinalizer(int pod) {
        return !member.get(ResourceType.POD, "default", "pod-" + pod)
                .orElseThrow()
                .at("/metadata/finalizers")
                .isEmpty();
    }
}
