package dev.federation.lab.simulation;

import dev.federation.agent.link.Dialer;
import dev.federation.api.facts.Fact;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.engine.AgentMessageHandler;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.engine.OrderMessages;
import dev.federation.server.core.fleet.AgentLink;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** One socket between an agent and the server. It keeps order, and may stall, be cut, or swallow what it is given. */
final class Connection implements AgentLink {
    private final Simulation world;
    private final Site site;
    private final Dialer.Listener agent;
    private final Pipe up;
    private final Pipe down;
    private final List<Fact> snapshot = new ArrayList<>();
    private final List<BiConsumer<ControlPlane, AgentReply>> askers = new ArrayList<>();
    private boolean swallowing;
    private boolean serverListens = true;

    private Connection(Simulation world, Site site, Dialer.Listener agent) {
        this.world = world;
        this.site = site;
        this.agent = agent;
        this.up = new Pipe(world, 20);
        this.down = new Pipe(world, 20);
    }

    static Optional<Connection> dial(Simulation world, Site site, Dialer.Listener agent) {
        if (site.isSilent()) {
            return Optional.empty();
        }
        if (!world.server.isUp()) {
            agent.closed("connection refused");
            return Optional.empty();
        }
        Connection connection = new Connection(world, site, agent);
        world.server.accept(connection);
        agent.opened(connection.new AgentEnd());
        return Optional.of(connection);
    }

    @Override
    public String cluster() {
        return site.name;
    }

    @Override
    public void order(Workload workload) {
        OrderMessages.of(workload, site.name, order -> Optional.of(world.users.documents(order)))
                .ifPresent(this::send);
    }

    @Override
    public void send(ServerMessage message) {
        world.promises.forEach(promise -> promise.sent(site, message));
        carry(down, () -> Tampering.toAgent(world, message).ifPresent(agent::received));
    }

    @Override
    public void close(String reason) {
        world.note("server: hangs up on " + site.name + ": " + reason);
        serverListens = false;
        carry(down, () -> agent.closed(reason));
    }

    /** Sends a request beside the orders. The reply is handed over within a turn, if one comes. */
    void ask(AgentRequest request, BiConsumer<ControlPlane, AgentReply> asker) {
        askers.add(asker);
        send(new ServerMessage.Ask(askers.size(), request));
    }

    /** What is under way is lost, and both ends are told. */
    void cut() {
        swallow();
        down.put(() -> agent.closed("connection reset"));
        up.put(() -> arrive(plane -> plane.agents().dropped(this, "connection reset")));
    }

    /** Nothing gets through any more, and neither end is told. */
    void swallow() {
        swallowing = true;
    }

    /** The server that accepted this connection has stopped. */
    void orphan() {
        serverListens = false;
    }

    /** As when the agent closes its socket, or dies: what it has sent still arrives. */
    void hangUp() {
        carry(up, () -> arrive(plane -> plane.agents().dropped(this, "connection closed")));
    }

    private void carry(Pipe pipe, Runnable arrival) {
        if (swallowing) {
            return;
        }
        if (world.faults.strikes(Fault.CONNECTION_DELAYED, site.name)) {
            pipe.stall(world.random.nextInt(12_000));
        }
        pipe.put(() -> {
            if (swallowing) {
                return;
            }
            if (world.faults.strikes(Fault.CONNECTION_LOST, site.name)) {
                cut();
            } else if (site.isSilent() || world.faults.strikes(Fault.CONNECTION_HALF_OPEN, site.name)) {
                swallow();
            } else {
                arrival.run();
            }
        });
    }

    private void arrive(Consumer<ControlPlane> work) {
        if (serverListens) {
            world.server.tell(work);
        }
    }

    private void hand(AgentMessage message, ControlPlane plane) {
        AgentMessageHandler agents = plane.agents();
        if (serverListens) {
            site.heard();
            world.promises.forEach(promise -> promise.heard(site, message));
        }
        AgentMessage heard = Tampering.toServer(world, message);
        if (heard instanceof AgentMessage.Hello hello) {
            agents.hello(this, hello);
            world.server.greeted(this);
        } else if (heard instanceof AgentMessage.Answer answer) {
            send(new ServerMessage.Cancel(answer.id()));
            askers.set((int) answer.id() - 1, (unused, reply) -> {}).accept(plane, answer.reply());
        } else if (heard instanceof AgentMessage.Heartbeat heartbeat) {
            agents.heartbeat(this, heartbeat);
        } else if (heard instanceof AgentMessage.Delta delta) {
            agents.delta(this, delta);
        } else if (heard instanceof AgentMessage.SnapshotChunk chunk) {
            snapshot.addAll(chunk.facts());
            if (chunk.last()) {
                ClusterModel model = new ClusterModel();
                snapshot.forEach(model::put);
                snapshot.clear();
                agents.snapshot(this, model);
            }
        }
    }

    private final class AgentEnd implements Dialer.Socket {
        @Override
        public void send(AgentMessage message, Runnable written) {
            carry(up, () -> arrive(plane -> hand(message, plane)));
            world.clock.after(world.random.nextInt(5), written);
        }

        @Override
        public void close() {
            hangUp();
        }
    }
}
