package dev.federation.agent;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.federation.agent.cache.ApiServerProbe;
import dev.federation.agent.cache.ClusterCache;
import dev.federation.agent.kube.KubeApi;
import dev.federation.agent.link.Dialer;
import dev.federation.agent.link.Outbox;
import dev.federation.agent.link.ServerLink;
import dev.federation.agent.loop.AgentLoop;
import dev.federation.agent.reconcile.ClusterReconciler;
import dev.federation.agent.reconcile.shared.AgentLimits;
import dev.federation.agent.reconcile.shared.ResourceCatalog;
import dev.federation.agent.request.OpenRequests;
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

/**
 * All of an agent's logic. It has no thread, clock or socket of its own, and runs only on the loop that it is given.
 */
public final class AgentSession implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AgentSession.class);
    private static final String VERSION =
            requireNonNullElse(AgentSession.class.getPackage().getImplementationVersion(), "development");

    private final AgentLoop loop;
    private final KubeApi kubeApi;
    private final AgentLimits limits;
    private final ApiServerProbe probe;
    private final LastCommitStore lastCommits;
    private final ServerLink link;
    private final OpenRequests requests;
    private final AtomicLong repairCount = new AtomicLong();
    private @Nullable ClusterReconciler attempts;
    private @Nullable String cluster;
    private @Nullable String clusterUid;
    private @Nullable String lastProblem;
    private boolean connected;
    private volatile ResourceCatalog catalog;
    private volatile AgentStatus status = new AgentStatus(false, null, "the agent is starting", 0);

    public AgentSession(AgentLoop loop, Dialer dialer, KubeApi kubeApi, AgentLimits limits) {
        this(loop, dialer, kubeApi, limits, StateConfigMap.DEFAULT);
    }

    AgentSession(AgentLoop loop, Dialer dialer, KubeApi kubeApi, AgentLimits limits, StateConfigMap state) {
        this.loop = loop;
        this.kubeApi = kubeApi;
        this.limits = limits;
        this.probe = new ApiServerProbe(loop, kubeApi, this::onProbe);
        this.lastCommits = new LastCommitStore(loop, kubeApi, state);
        this.link = new ServerLink(loop, dialer, new LinkHandler());
        this.catalog = new ResourceCatalog(limits, probe.discovery());
        this.requests = new OpenRequests(
                loop,
                kubeApi,
                namespace -> catalog.fact().allowsNamespace(namespace),
                () -> requireNonNull(attempts),
                link::reply);
    }

    public void start() {
        probe.start();
    }

    /** Safe to call from any thread. */
    public AgentStatus status() {
        return status;
    }

    /** How many times an object was put back. Safe to call from any thread. */
    public long repairCount() {
        return repairCount.get();
    }

    @Override
    public void close() {
        link.close();
        requests.close();
        if (attempts != null) {
            attempts.close();
        }
    }

    private void onProbe() {
        ResourceCatalog fresh = new ResourceCatalog(limits, probe.discovery());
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

    /**
     * Starts the watches at the first welcome, because that carries the federation's id, which marks our objects. The
     * watches keep running when the connection drops.
     */
    private void onWelcome(String federationId) {
        connected = true;
        if (attempts == null || !attempts.federationId().equals(federationId)) {
            if (attempts != null) {
                attempts.close();
            }
            attempts = new ClusterReconciler(
                    loop,
                    kubeApi,
                    federationId,
                    () -> catalog,
                    link.outbox(),
                    this::refresh,
                    repairCount::incrementAndGet);
            attempts.cache().watch(kubeApi);
        }
        if (probe.problem() != null) {
            link.sendHeartbeatNow();
        }
    }

    private @Nullable String problem() {
        return probe.problem() != null || attempts == null
                ? probe.problem()
                : attempts.cache().problem();
    }

    /** Opens the outbox, with a snapshot, while the server is connected and the watches work. Closes it otherwise. */
    private void refresh() {
        String problem = problem();
        Outbox outbox = link.outbox();
        if (attempts != null && outbox.isOpen() != (connected && problem == null)) {
            if (outbox.isOpen()) {
                outbox.close();
                link.sendHeartbeatNow();
            } else {
                List<Fact> facts = new ArrayList<>(List.of(catalog.fact()));
                facts.addAll(attempts.cache().facts());
                LOG.info("Sending a snapshot of {} facts", facts.size());
                outbox.open(facts);
            }
            attempts.streamChanged();
        }
        if (problem != null && !problem.equals(lastProblem) && !problem.equals(ClusterCache.STILL_LISTING)) {
            LOG.warn("The cluster is out of sight: {}", problem);
        }
        lastProblem = problem;
        status = new AgentStatus(
                connected,
                cluster,
                problem != null || connected ? problem : "not connected to the server",
                attempts == null ? 0 : attempts.count());
    }

    private final class LinkHandler implements ServerLink.Handler {
        @Override
        public AgentMessage.Hello hello() {
            return new AgentMessage.Hello(Protocol.VERSION, VERSION, requireNonNull(clusterUid))
                    .knowing(lastCommits.all());
        }

        @Override
        public @Nullable String problem() {
            return AgentSession.this.problem();
        }

        @Override
        public void received(ServerMessage message) {
            if (message instanceof ServerMessage.Welcome welcome) {
                cluster = welcome.cluster();
                onWelcome(welcome.federationId());
                refresh();
            } else if (connected && message instanceof ServerMessage.HeartbeatAck ack) {
                lastCommits.record(requireNonNull(attempts).federationId(), ack.commit(), ack.ordersFollow());
            } else if (connected) {
                lastCommits.runWhenStored(() -> dispatch(message));
            }
        }

        private void dispatch(ServerMessage message) {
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
