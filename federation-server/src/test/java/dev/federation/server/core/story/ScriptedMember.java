package dev.federation.server.core.story;

import dev.federation.api.facts.Fact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.facts.PodSet;
import dev.federation.api.json.Json;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.Delegation;
import dev.federation.api.wire.Protocol;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.RunnableStatus;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.engine.OrderMessages;
import dev.federation.server.core.fleet.AgentLink;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.support.TestFacts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** An agent that does only what a test tells it, and remembers what it was sent. */
public final class ScriptedMember implements AgentLink {
    public final List<ServerMessage> received = new ArrayList<>();
    public String closedBecause;

    private final Story story;
    private final String name;
    private long sequence;

    ScriptedMember(Story story, String name) {
        this.story = story;
        this.name = name;
    }

    @Override
    public String cluster() {
        return name;
    }

    @Override
    public void send(ServerMessage message) {
        if (message instanceof ServerMessage.HeartbeatAck ack) {
            if (ack.commit() > 0) {
                story.lastCommits.put(name, ack.commit());
            }
            if (ack.ordersFollow()) {
                return;
            }
        }
        received.add(message);
    }

    @Override
    public void order(Workload workload) {
        OrderMessages.of(
                        workload,
                        name,
                        order -> Optional.of(
                                Collections.nCopies(order.spec().objects().size(), Json.MAPPER.createObjectNode())))
                .ifPresent(received::add);
    }

    @Override
    public void close(String reason) {
        closedBecause = reason;
    }

    public <T> List<T> received(Class<T> type) {
        return received.stream().filter(type::isInstance).map(type::cast).toList();
    }

    public ServerMessage last() {
        return received.get(received.size() - 1);
    }

    /** The last Run, Reserve or Allow for the workload. */
    public Delegation delegation(String workload) {
        UUID id = story.state(workload).id();
        return received.stream()
                .flatMap(ScriptedMember::delegationIn)
                .filter(delegation -> delegation.attempt().workload().equals(id))
                .reduce((first, second) -> second)
                .orElseThrow();
    }

    private static Stream<Delegation> delegationIn(ServerMessage message) {
        if (message instanceof ServerMessage.Reserve reserve) {
            return Stream.of(reserve.delegation());
        }
        if (message instanceof ServerMessage.Allow allow) {
            return Stream.of(allow.delegation());
        }
        return message instanceof ServerMessage.Run run ? Stream.of(run.delegation()) : Stream.of();
    }

    public void reservation(String workload, Report.Room room, String message) {
        report(new Report.Reservation(delegation(workload).attempt(), room, message));
    }

    public ScriptedMember hello(String uid) {
        AgentMessage.Hello hello = new AgentMessage.Hello(Protocol.VERSION, "test", uid)
                .knowing(story.lastCommits.containsKey(name) ? Map.of("test", story.lastCommits.get(name)) : Map.of());
        story.turn(plane -> plane.agents().hello(this, hello));
        return this;
    }

    public ScriptedMember sync(List<Fact> facts) {
        ClusterModel model = TestFacts.model(facts);
        model.put(TestFacts.MEMBER);
        sequence = 0;
        story.turn(plane -> plane.agents().snapshot(this, model));
        return this;
    }

    /** As when a load balancer cuts the connection. */
    public void drop() {
        closedBecause = "cut";
        story.turn(plane -> plane.agents().dropped(this, closedBecause));
    }

    public void disconnect() {
        closedBecause = "gone";
        story.turn(plane -> plane.agents().closed(this, closedBecause));
    }

    public void delta(List<Fact> changed, List<Fact.Key> removed, Report... reports) {
        story.turn(plane ->
                plane.agents().delta(this, new AgentMessage.Delta(++sequence, changed, removed, List.of(reports))));
    }

    public void add(Fact... facts) {
        delta(List.of(facts), List.of());
    }

    public void remove(Fact fact) {
        delta(List.of(), List.of(fact.key()));
    }

    public void report(Report report) {
        delta(List.of(), List.of(), report);
    }

    /** A pod of the workload's first runnable, as it would be bound on the node. */
    public PodFact podOf(String workload, int index, String node) {
        PodSet pods = content(workload).podSets().get(0);
        return new PodFact(
                "ci/" + workload + "-" + index,
                node,
                pods.template().shape(),
                0,
                new PodFact.Owner(delegation(workload).attempt(), pods.id()),
                false);
    }

    /** Reports the workload's runnables in these states, in the order in which they were written. */
    public void reports(String workload, Report.Start start, RunnableStatus.State... states) {
        report(progress(workload, start, states));
    }

    public Report.Progress progress(String workload, Report.Start start, RunnableStatus.State... states) {
        Delegation delegation = delegation(workload);
        WorkloadSpec content = content(workload);
        List<RunnableStatus> statuses = new ArrayList<>();
        for (int i = 0; i < states.length; i++) {
            PodSet pods = content.podSets().get(i);
            boolean failed = states[i] == RunnableStatus.State.FAILED;
            statuses.add(new RunnableStatus(
                    pods.ref(),
                    content.find(pods.ref()).orElseThrow().digest(),
                    states[i],
                    states[i].finished() ? 0 : pods.replicas(),
                    states[i] == RunnableStatus.State.AVAILABLE ? pods.replicas() : 0,
                    failed ? "Error" : null,
                    failed ? "it exited with 3" : null,
                    failed ? 3 : null,
                    List.of()));
        }
        return new Report.Progress(
                delegation.attempt(), delegation.revision(), true, start, null, statuses, false, delegation.sequence());
    }

    /** Reports every service of the workload as available, and every Pod and Job as succeeded. */
    public void completes(String workload) {
        reports(
                workload,
                Report.Start.BOUND,
                content(workload).podSets().stream()
                        .map(pods -> pods.finishes() ? RunnableStatus.State.SUCCEEDED : RunnableStatus.State.AVAILABLE)
                        .toArray(RunnableStatus.State[]::new));
    }

    public void refuses(String workload, boolean everywhere) {
        Delegation delegation = delegation(workload);
        report(new Report.Progress(
                delegation.attempt(),
                delegation.revision(),
                false,
                Report.Start.WAITING,
                new Report.Refusal("Forbidden", "quota exceeded", everywhere),
                List.of()));
    }

    public void ends(String workload, Report.Ending ending) {
        report(new Report.Ended(delegation(workload).attempt(), ending));
    }

    private WorkloadSpec content(String workload) {
        return story.state(workload)
                .existingIn(name)
                .orElseGet(() -> story.state(workload).staying().get(0))
                .spec();
    }
}
