package dev.federation.lab.member;

import static org.assertj.core.api.Assertions.assertThat;

import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.kube.KubeApiException;
import dev.federation.agent.kube.ListQuery;
import dev.federation.agent.kube.ResourceType;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Marks;
import dev.federation.api.facts.ObjectRef;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.Report.Room;
import dev.federation.api.wire.ServerMessage;
import dev.federation.lab.kube.Machine;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.node.ObjectNode;

/** The agent's side of a race, for a Job of two pods that fill the cluster. */
class CandidateTest {
    private static final Duration WITHIN = Duration.ofSeconds(20);
    private static final String SPEC =
            "{restartPolicy: Never, containers: [{name: main, resources: {requests: {cpu: 1}}}]}";
    private static final UUID WORKLOAD = new UUID(0, 1);

    private final VirtualTime time = new VirtualTime();
    private final SimulatedMember member = new SimulatedMember("sim", time, Duration.ofHours(1));
    private final VirtualAgent agent = new VirtualAgent(time, intercepted());
    private final Delegation first = job(1, "parallelism: 2");

    /** Called with the name of each of the agent's calls, before it is made. */
    private Consumer<String> beforeCall = call -> {};

    @BeforeEach
    void joinACluster() {
        member.addNode(Machine.named("a").cpu("1"));
        member.addNode(Machine.named("b").cpu("1"));
        agent.start();
    }

    @Test
    void aReservationThatIsNotAllowedReleasesItselfAfterThirtySecondsEvenWithoutAServer() {
        reserve(first);
        assertThat(room()).isEqualTo(Room.RESERVED);
        assertThat(standIns()).extracting(ObjectTrees::node).containsExactly("a", "b");
        assertThat(standIns().get(0).at("/status/conditions/1").toString()).contains("Ready", "False");

        agent.stopServer();
        pass(29);
        assertThat(standIns()).hasSize(2);
        pass(1);
        assertThat(standIns()).isEmpty();

        agent.startServer();
        pass(10);
        assertThat(room()).isEqualTo(Room.LAPSED);
        assertThat(pods()).isEmpty();
    }

    @Test
    void theThirtySecondsBeginWhenTheLastStandInIsBound() {
        reserve(job(1, "parallelism: 3"));
        assertThat(last(Report.Reservation.class).message())
                .isEqualTo("2 of 3 stand-ins are bound: no simulated node fits the pod");

        pass(10);
        member.addNode(Machine.named("c").cpu("1"));
        pass(29);
        assertThat(room()).isEqualTo(Room.RESERVED);
        pass(1);
        assertThat(room()).isEqualTo(Room.LAPSED);
    }

    @Test
    void aCandidateThatIsNeverReservedGivesUpThirtySecondsAfterTheServerWould() {
        reserve(job(1, "parallelism: 3"));

        pass(WITHIN.toSeconds() + 29);
        assertThat(room()).isEqualTo(Room.SOUGHT);
        pass(1);

        assertThat(room()).isEqualTo(Room.LAPSED);
        assertThat(pods()).isEmpty();
    }

    @Test
    void aLateAllowCreatesNothingAndTheNextAttemptStartsUnreservedAndUnallowed() {
        reserve(first);
        pass(30);
        allow(first);
        assertRefused();
        assertThat(pods()).isEmpty();

        Delegation second = job(2, "parallelism: 2");
        reserve(second);
        pass(29);
        assertThat(room()).isEqualTo(Room.RESERVED);
        allow(first);
        assertRefused();
        allow(job(3, "parallelism: 2"));
        assertRefused();
        assertThat(pods()).isEqualTo(standIns()).hasSize(2);

        allow(second);
        assertHandedOver();
    }

    @Test
    void theRealPodsGetTheRoomAheadOfAnOlderLocalPod() {
        reserve(first);
        createLocalPod();

        allow(first);

        assertHandedOver();
        assertThat(member.get(ResourceType.POD, "ci", "local").map(ObjectTrees::node))
                .hasValue("");
    }

    @Test
    void standInsGoWhenTheRealPodsFindOtherRoom() {
        reserve(first);
        member.addNode(Machine.named("c").cpu("2"));

        allow(first);

        assertHandedOver();
    }

    @Test
    void anAgentThatMayNotNominateStillFreesTheRoom() {
        reserve(first);
        beforeCall = call -> {
            if (call.equals("patchStatus")) {
                throw new KubeApiException(403, "Forbidden", "cannot patch pods/status");
            }
        };

        allow(first);
        pass(1);

        assertHandedOver();
    }

    @Test
    void aWinnerWhosePodsNeverComeKeepsItsRoomForThirtySecondsFromBeingAllowed() {
        reserve(first);
        pass(20);
        beforeCall = call -> {
            if (call.equals("create")) {
                throw new KubeApiException(403, "Forbidden", "no new Jobs");
            }
        };

        allow(first);
        pass(29);
        assertThat(standIns()).hasSize(2);
        pass(1);

        assertThat(pods()).isEmpty();
    }

    @Test
    void aSuspendedJobIsReservedWithNoStandIn() {
        Delegation suspended = job(1, "suspend: true");
        reserve(suspended);
        assertThat(room()).isEqualTo(Room.RESERVED);

        allow(suspended);

        assertThat(last(Report.Progress.class).start()).isEqualTo(Report.Start.HELD);
    }

    @Test
    void aStandInThatIsDeletedIsMadeAgain() {
        reserve(first);
        ObjectNode standIn = standIns().get(0);

        member.delete(
                ResourceType.POD,
                "ci",
                ObjectTrees.name(standIn),
                new KubeApi.Deletion(ObjectTrees.uid(standIn), null, KubeApi.Propagation.BACKGROUND));
        pass(0);
        assertThat(room()).isEqualTo(Room.SOUGHT);
        pass(5);
        assertThat(room()).isEqualTo(Room.RESERVED);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRestartGivesStandInsNoMoreTimeWhetherOrNotTheyAreStillOrdered(boolean ordered) {
        reserve(first);
        List<ObjectNode> before = standIns();
        agent.kill();
        if (!ordered) {
            agent.loseOrders();
        }
        pass(20);

        agent.start();
        pass(9);
        assertThat(standIns()).isEqualTo(before);
        pass(1);

        assertThat(pods()).isEmpty();
        assertThat(agent.reports)
                .extracting(report -> ((Report.Reservation) report).room())
                .isEqualTo(ordered ? List.of(Room.RESERVED, Room.LAPSED) : List.of());
    }

    @Test
    void unboundStandInsKeepTheirDeadlineAcrossARestart() {
        reserve(job(1, "parallelism: 3"));
        agent.kill();
        pass(WITHIN.toSeconds() + 20);

        agent.start();
        pass(9);
        assertThat(standIns()).hasSize(3);
        pass(1);

        assertThat(pods()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"create", "patchStatus", "delete"})
    void aHandoverGoesOnAfterARestartAtAnyStep(String lastCall) {
        reserve(first);
        createLocalPod();
        killAt(lastCall);
        allow(first);
        assertThat(standIns()).isNotEmpty();

        beforeCall = call -> {};
        agent.order(first.attempt(), new ServerMessage.Run(first));
        agent.start();

        assertHandedOver();
    }

    @Test
    void aWithdrawalTakesNoStandInForABoundPodAndLeavesNone() {
        reserve(first);
        killAt("create");
        allow(first);

        beforeCall = call -> {};
        agent.order(first.attempt(), new ServerMessage.Withdraw(first));
        pass(35); // No second create can land by now.
        agent.start();
        pass(5);

        assertThat(last(Report.Ended.class).ending()).isEqualTo(Report.Ending.WITHDRAWN);
        assertThat(pods()).isEmpty();
    }

    @Test
    void aLoserAnswersOnceItsStandInsAreGone() {
        reserve(first);

        agent.order(
                first.attempt(),
                new ServerMessage.Remove(first.attempt(), "ci", List.of(), ServerMessage.Remove.Cause.DELETED));

        assertThat(last(Report.Ended.class).ending()).isEqualTo(Report.Ending.REMOVED);
        assertThat(pods()).isEmpty();
    }

    private void killAt(String lastCall) {
        beforeCall = call -> {
            if (call.equals(lastCall)) {
                agent.kill();
            }
        };
    }

    private void assertRefused() {
        Report.Refusal refusal = last(Report.Progress.class).refusal();
        assertThat(refusal.reason()).isEqualTo("NotReserved");
        assertThat(refusal.everywhere()).isFalse();
    }

    private void assertHandedOver() {
        Report.Progress progress = last(Report.Progress.class);
        assertThat(progress.start()).isEqualTo(Report.Start.BOUND);
        assertThat(progress.runnables().get(0).pods())
                .hasSize(2)
                .allMatch(pod -> pod.name().startsWith("build-") && pod.node() != null);
        assertThat(standIns()).isEmpty();
    }

    private void reserve(Delegation delegation) {
        agent.order(delegation.attempt(), new ServerMessage.Reserve(delegation, WITHIN));
    }

    private void allow(Delegation delegation) {
        agent.order(delegation.attempt(), new ServerMessage.Allow(delegation));
    }

    private void createLocalPod() {
        member.create(ResourceType.POD, "ci", yaml("{metadata: {name: local}, spec: " + SPEC + "}"));
        pass(1);
    }

    private void pass(long seconds) {
        time.pass(Duration.ofSeconds(seconds));
    }

    private Room room() {
        return last(Report.Reservation.class).room();
    }

    private <R extends Report> R last(Class<R> type) {
        return agent.reports.stream()
                .filter(type::isInstance)
                .map(type::cast)
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    private List<ObjectNode> pods() {
        return member.list(ListQuery.all(ResourceType.POD));
    }

    private List<ObjectNode> standIns() {
        return member.list(new ListQuery(ResourceType.POD, "", Map.of(Marks.STAND_IN, "true"), Map.of()));
    }

    private KubeApi intercepted() {
        return (KubeApi) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {KubeApi.class}, (proxy, method, args) -> {
                    beforeCall.accept(method.getName());
                    try {
                        return method.invoke(member, args);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private static Delegation job(int attempt, String field) {
        Delegation.Item item = new Delegation.Item(
                new ObjectRef("batch/v1", "Job", "build"),
                "digest",
                yaml("{spec: {%s, template: {spec: %s}}}".formatted(field, SPEC)),
                List.of(),
                List.of(),
                Delegation.Tenure.NEW);
        return new Delegation(new AttemptId(WORKLOAD, attempt), 1, "ci", List.of(item), Set.of(), List.of());
    }

    private static ObjectNode yaml(String text) {
        return ObjectTrees.of(new Yaml().<Map<String, Object>>load(text));
    }
}
