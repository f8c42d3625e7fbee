package dev.federation.agent;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.federation.agent.delegation.Attempts;
import dev.federation.agent.delegation.Catalog;
import dev.federation.agent.delegation.Limits;
import dev.federation.agent.inventory.Inventory;
import dev.federation.agent.inventory.Probe;
import dev.federation.agent.link.Dialer;
import dev.federation.agent.link.Link;
import dev.federation.agent.link.Outbox;
import dev.federation.agent.loop.Loop;
import dev.federation.agent.member.Member;
import dev.federation.agent.request.Requests;
import dev.federation.api.facts.Fact;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.Protocol;
import dev.federation.api.wire.ServerMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An agent's whole logic. It has no thread, clock or socket of its own, and belongs to the loop that it is handed. */
public final class Session implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);
    private static final String VERSION =
            requireNonNullElse(Session.class.getPackage().getImplementationVersion(), "development");

    private final Loop loop;
    private final Member member;
    private final Limits limits;
    private final Probe probe;
    private final LastCommits lastCommits;
    private final Link link;
    private final Requests requests;
    private final AtomicLong putBack = new AtomicLong();
    private @Nullable Attempts attempts;
    private @Nullable String cluster;
    private @Nullable String clusterUid;
    private @Nullable String lastProblem;
    private boolean connected;
    private volatile Catalog catalog;
    private volatile AgentStatus status = new AgentStatus(false, null, "the agent is starting", 0);

    public Session(Loop loop, Dialer dialer, Member member, Limits limits) {
        this(loop, dialer, member, limits, StateConfigMap.DEFAULT);
    }

    Session(Loop loop, Dialer dialer, Member member, Limits limits, StateConfigMap state) {
        this.loop = loop;
        this.member = member;
        this.limits = limits;
        this.probe = new Probe(loop, member, this::probed);
        this.lastCommits = new LastCommits(loop, member, state);
        this.link = new Link(loop, dialer, new Party());
        this.catalog = new Catalog(limits, probe.discovery());
        this.requests = new Requests(
                loop,
                member,
                namespace -> catalog.fact().allowsNamespace(namespace),
                () -> requireNonNull(attempts),
                link::reply);
    }

    public void start() {
        probe.start();
    }

    /** Any thread may ask. */
    public AgentStatus status() {
        return status;
    }

    /** How often an object was put back. Any thread may ask. */
    public long putBack() {
        return putBack.get();
    }

    @Override
    public void close() {
        link.close();
        requests.close();
        if (attempts != null) {
            attempts.close();
        }
    }

    private void probed() {
        Catalog fresh = new Catalog(limits, probe.discovery());
        if (!fresh.fact().equals(catalog.fact())) {
            catalog = fresh;
            link.outbox().put(fresh.fact().key(), fresh.fact());
        }
        requests.discovered(probe.discovery());
        String known = clusterUid;
        clusterUid = probe.clusterUid();
        if (known == null && clusterUid != null) {
            lastCommits.load(link::dial);
        } else if (!Objects.equals(known, clusterUid)) {
            link.hangUp("another cluster now answers at the API server's address");
        }
        refresh();
    }

    /** The watches begin with the first welcome, as it says whose objects are ours. They outlast every connection. */
    private void welcomed(String federationId) {
        connected = true;
        if (attempts == null || !attempts.federationId().equals(federationId)) {
            if (attempts != null) {
                attempts.close();
            }
            attempts = new Attempts(
                    loop, member, federationId, () -> catalog, link.outbox(), this::refresh, putBack::incrementAndGet);
            attempts.inventory().watch(member);
        }
        if (probe.problem() != null) {
            link.beatNow();
        }
    }

    private @Nullable String problem() {
        return probe.problem() != null || attempts == null
                ? probe.problem()
                : attempts.inventory().problem();
    }

    /** The stream is open exactly while the server is there and the cluster is in sight, and opens with a snapshot. */
    private void refresh() {
        String problem = problem();
        Outbox outbox = link.outbox();
        if (attempts != null && outbox.isOpen() != (connected && problem == null)) {
            if (outbox.isOpen()) {
                outbox.close();
                link.beatNow();
            } else {
                List<Fact> facts = new ArrayList<>(List.of(catalog.fact()));
                facts.addAll(attempts.inventory().facts());
                LOG.info("Sending a snapshot of {} facts", facts.size());
                outbox.open(facts);
            }
            attempts.streamChanged();
        }
        if (problem != null && !problem.equals(lastProblem) && !problem.equals(Inventory.STILL_LISTING)) {
            LOG.warn("The cluster is out of sight: {}", problem);
        }
        lastProblem = problem;
        status = new AgentStatus(
                connected,
                cluster,
                problem != null || connected ? problem : "not connected to the server",
                attempts == null ? 0 : attempts.count());
    }

    private final class Party implements Link.Party {
        @Override
        public AgentMessage.Hello hello() {
            return new AgentMessage.Hello(Protocol.VERSION, VERSION, requireNonNull(clusterUid))
                    .knowing(lastCommits.all());
        }

        @Override
        public @Nullable String problem() {
            return Session.this.problem();
        }

        @Override
        public void received(ServerMessage message) {
            if (message instanceof ServerMessage.Welcome welcome) {
                cluster = welcome.cluster();
                welcomed(welcome.federationId());
                refresh();
            } else if (connected && message instanceof ServerMessage.HeartbeatAck ack) {
                lastCommits.heard(requireNonNull(attempts).federationId(), ack.commit(), ack.ordersFollow());
            } else if (connected) {
                lastCommits.whenStored(() -> obey(message));
            }
        }

        private void obey(ServerMessage message) {
            requireNonNull(attempts).receive(message);
            requests.receive(message);
            refresh();
        }

        @Override
        public void disconnected() {
            connected = false;
            lastCommits.dropWaiting();
            requests.close();
            if (attempts != null) {
                attempts.disconnected();
            }
            refresh();
        }
    }
}
