package dev.federation.lab.bench;

import dev.federation.agent.link.ServerLink;
import dev.federation.agent.link.WebSocketDialer;
import dev.federation.agent.loop.AgentLoop;
import dev.federation.agent.loop.ThreadLoop;
import dev.federation.api.facts.AttemptId;
import dev.federation.api.facts.Fact;
import dev.federation.api.facts.PodFact;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.Protocol;
import dev.federation.api.wire.ServerMessage;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A simulated member behind the real agent's link: its socket, heartbeats, batches and back-off. It binds each Pod at
 * once and reports it, and has no API server, so that a hundred of them leave the cores to the server.
 */
final class SocketMember implements ServerLink.Handler, AutoCloseable {

    private final String name;
    private final AgentLoop loop;
    private final ServerLink link;
    private final Map<Fact.Key, Fact> facts = new LinkedHashMap<>();
    private final Set<AttemptId> ordered = new HashSet<>();
    private final MemberScheduler scheduler;
    private final Semaphore orders;

    /** Each new order releases a permit. */
    SocketMember(Server server, AgentLoop loop, String name, List<Fact> snapshot, Semaphore orders) {
        this.name = name;
        this.loop = loop;
        this.orders = orders;
        snapshot.forEach(fact -> facts.put(fact.key(), fact));
        scheduler = new MemberScheduler(snapshot);
        String token = server.register(name);
        link = new ServerLink(loop, new WebSocketDialer(server.process().url(), () -> token, null, null), this);
    }

    /** They share one thread. Returns once all are ready. */
    static List<SocketMember> join(
            Workbench bench, Server server, int count, Function<String, List<Fact>> snapshots, Semaphore orders) {
        ThreadLoop loop = new ThreadLoop();
        List<SocketMember> members = IntStream.range(0, count)
                .parallel()
                .mapToObj(i -> "sim-" + i)
                .map(name -> new SocketMember(server, loop, name, snapshots.apply(name), orders))
                .toList();
        members.forEach(bench::closing);
        bench.closing(loop);
        members.forEach(member -> loop.post(member.link::dial));
        Workbench.await("the members", () -> server.readyClusters().size() == count);
        return members;
    }

    static void await(Semaphore orders, int count) {
        try {
            if (!orders.tryAcquire(count, 10, TimeUnit.MINUTES)) {
                throw new IllegalStateException(orders.availablePermits() + " of " + count + " orders came");
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    void add(Fact fact) {
        loop.post(() -> put(fact));
    }

    void remove(Fact fact) {
        loop.post(() -> {
            facts.remove(fact.key());
            link.outbox().put(fact.key(), null);
            if (fact instanceof PodFact pod) {
                scheduler.ended(pod);
            }
        });
    }

    /** It dials again by itself. */
    void hangUp() {
        loop.post(() -> link.hangUp("the benchmark cut it off"));
    }

    @Override
    public AgentMessage.Hello hello() {
        return new AgentMessage.Hello(Protocol.VERSION, "simulated", name);
    }

    @Override
    public String problem() {
        return null;
    }

    @Override
    public void received(ServerMessage message) {
        if (message instanceof ServerMessage.Welcome) {
            link.outbox().open(List.copyOf(facts.values()));
        } else if (message instanceof ServerMessage.Run run
                && ordered.add(run.delegation().attempt())) {
            scheduler.bind(run.delegation()).ifPresent(pod -> {
                put(pod);
                link.outbox().put(MemberScheduler.report(run.delegation(), pod));
            });
            orders.release();
        }
    }

    @Override
    public void disconnected() {}

    @Override
    public void close() {
        link.close();
    }

    private void put(Fact fact) {
        facts.put(fact.key(), fact);
        link.outbox().put(fact.key(), fact);
    }
}
