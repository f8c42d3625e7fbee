package dev.federation.server.core.fleet;

import static java.util.Objects.requireNonNull;

import dev.federation.api.facts.MemberFact;
import dev.federation.api.facts.Resources;
import dev.federation.api.rest.ClusterState;
import dev.federation.api.rest.ClusterView;
import dev.federation.api.rest.NodePoolView;
import dev.federation.api.text.Durations;
import dev.federation.api.text.Quantities;
import dev.federation.api.wire.AgentMessage;
import dev.federation.server.core.metrics.MetricEvent;
import dev.federation.server.core.scheduling.cluster.Cluster;
import dev.federation.server.core.scheduling.cluster.NodePool;
import dev.federation.server.core.scheduling.cluster.Registration;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.scheduling.model.NodeResources;
import dev.federation.server.core.scheduling.model.NodeTable;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A registered cluster, its agent's connection, and whether it can be seen.
 *
 * <pre>
 * Pending --snapshot--&gt; Ready --silence, or a closed connection--&gt; Stale --lost-after--&gt; Lost
 *                         ^------------------snapshot-----------------'-------------------'
 * </pre>
 *
 * <p>A load balancer may cut a healthy connection. So a ready cluster whose connection drops is first
 * <em>reconnecting</em>: it takes no new work, but is still shown as ready, and its workloads keep their phases.
 */
public final class Member {
    private static final String FAILOVER_PAUSED =
            ". Most members are silent, so failover is paused and nothing is moved away";

    public final Cluster cluster;

    private final Set<UUID> workloads = new LinkedHashSet<>();
    private final Set<UUID> evicting = new LinkedHashSet<>();

    private @Nullable AgentLink link;
    private Instant heardAt;
    private long lastDelta;
    private boolean sendingSnapshot;
    private @Nullable String uid;
    private @Nullable String agentVersion;
    private @Nullable Instant graceUntil;
    private boolean reconnecting;

    private @Nullable Instant lastSeen;
    /** When its silence began, moved forward by any time in which no server was listening. */
    private Instant silentSince;

    private String message = "";

    public Member(Registration registration, MemberStatus status, Instant now, ControlSettings settings) {
        cluster = new Cluster(registration);
        cluster.picked(status.lastPicked());
        uid = status.uid();
        agentVersion = status.agentVersion();
        lastSeen = status.lastSeen();
        heardAt = now;
        silentSince = now.minus(status.silentFor());
        if (status.offline()) {
            becomeOffline();
        } else if (lastSeen == null) {
            message = "No agent has connected yet";
        } else {
            message = "Its agent has not connected since the server started";
            cluster.become(
                    status.silentFor().compareTo(settings.lostAfter()) < 0 ? ClusterState.STALE : ClusterState.LOST);
            graceUntil = now.plus(settings.staleAfter());
        }
    }

    public String name() {
        return cluster.name();
    }

    public boolean isReady() {
        return cluster.state() == ClusterState.READY;
    }

    /** The state that users and metrics see. */
    public ClusterState shownState() {
        return reconnecting ? ClusterState.READY : cluster.state();
    }

    public Instant lastSeen() {
        return requireNonNull(lastSeen);
    }

    /** The workloads that have an attempt here. The set is a live view. */
    public Set<UUID> workloads() {
        return Collections.unmodifiableSet(workloads);
    }

    /** The workloads whose attempt here may still run, and is being evicted. The set is a live view. */
    public Set<UUID> evicting() {
        return Collections.unmodifiableSet(evicting);
    }

    /** The workload has a new or changed attempt here. */
    public void attemptChanged(UUID workload, boolean isEvicting) {
        workloads.add(workload);
        if (isEvicting) {
            evicting.add(workload);
        } else {
            evicting.remove(workload);
        }
    }

    /** Returns whether the workload had an attempt here. */
    public boolean removeWorkload(UUID workload) {
        evicting.remove(workload);
        return workloads.remove(workload);
    }

    /** The agent's connection; null if there is none. */
    public @Nullable AgentLink link() {
        return link;
    }

    /** The UID of the cluster's {@code kube-system} namespace; null until an agent has connected. */
    public @Nullable String uid() {
        return uid;
    }

    /** When the link last carried a message, even one that did not show the cluster to be ready. */
    public Instant heardAt() {
        return heardAt;
    }

    /** The sequence number of the last delta, which is zero after a snapshot. */
    public long lastDelta() {
        return lastDelta;
    }

    /** Whether a part of a snapshot has come, and neither its last part nor any trouble since. */
    public boolean isSendingSnapshot() {
        return sendingSnapshot;
    }

    /** Whether its connection dropped while it was ready, and its grace period has not ended. */
    public boolean isReconnecting() {
        return reconnecting;
    }

    /** After a restart or a dropped connection, when its workloads turn {@code Unknown} unless its agent is back. */
    public Optional<Instant> graceUntil() {
        return Optional.ofNullable(graceUntil);
    }

    public void connected(AgentLink newLink, AgentMessage.Hello hello, Instant now) {
        link = newLink;
        uid = hello.clusterUid();
        agentVersion = hello.agentVersion();
        cluster.offer(hello.features());
        heard(now);
    }

    public void disconnected() {
        link = null;
    }

    public void snapshotPartReceived(Instant now) {
        heard(now);
        sendingSnapshot = true;
    }

    public void snapshotReceived() {
        lastDelta = 0;
    }

    public void deltaReceived() {
        lastDelta++;
    }

    /** The cluster is shown as ready until then, although it has no working connection. */
    public void awaitReconnectUntil(Instant deadline) {
        reconnecting = true;
        graceUntil = deadline;
    }

    public void endGrace() {
        reconnecting = false;
        graceUntil = null;
    }

    public void heard(Instant now) {
        heardAt = now;
        if (isReady()) {
            lastSeen = now;
        }
    }

    public void becomeReady(Instant now) {
        cluster.become(ClusterState.READY);
        message = "Its agent is connected and in sync";
        endGrace();
        sendingSnapshot = false;
        heard(now);
    }

    /** The cluster has a dump in place of an agent's snapshot, until an agent sends one. */
    public void becomeOffline() {
        cluster.become(ClusterState.OFFLINE);
        message = "Its snapshot was loaded from a dump: it is explained, and never given work";
        lastSeen = null;
        endGrace();
    }

    /** Records why the cluster cannot be seen. If it was ready, it becomes stale. */
    public void becomeUnseen(String why) {
        message = why;
        sendingSnapshot = false;
        if (isReady()) {
            cluster.become(ClusterState.STALE);
            silentSince = lastSeen();
        }
    }

    public void becomeLost() {
        reconnecting = false;
        cluster.become(ClusterState.LOST);
    }

    public Optional<Instant> hangUpAt(ControlSettings settings) {
        return link == null ? Optional.empty() : Optional.of(heardAt.plus(settings.staleAfter()));
    }

    public Optional<Instant> lostAt(ControlSettings settings) {
        return cluster.state() == ClusterState.STALE
                ? Optional.of(silentSince.plus(settings.lostAfter()))
                : Optional.empty();
    }

    public MemberStatus status(Instant now) {
        Duration silentFor = isReady() || lastSeen == null ? Duration.ZERO : Duration.between(silentSince, now);
        return new MemberStatus(
                name(),
                uid,
                agentVersion,
                lastSeen,
                silentFor,
                cluster.lastPicked(),
                cluster.state() == ClusterState.OFFLINE);
    }

    public MetricEvent stateChangedEvent() {
        return new MetricEvent.ClusterStateChanged(name(), shownState(), message);
    }

    public MemberMetrics metrics(Instant now) {
        NodeTable nodes = cluster.ledger().settle().nodes();
        return new MemberMetrics(
                name(),
                shownState(),
                link != null || reconnecting,
                cluster.registration().cordoned(),
                lastSeen == null ? Duration.ZERO : Duration.between(lastSeen, now),
                nodes.count(),
                workloads.size(),
                evicting.size(),
                cluster.kept().isPresent(),
                nodes.resources().allocatable(),
                nodes.resources().used(),
                cluster.ledger().held());
    }

    public ClusterView view(boolean failoverPaused) {
        ClusterModel model = cluster.ledger().settle();
        Registration registration = cluster.registration();

        NodeResources nodeResources = model.nodes().resources();
        return new ClusterView(
                name(),
                registration.labels(),
                registration.taints(),
                registration.cordoned(),
                registration.weight(),
                registration.scalableNodes().stream().map(Member::view).toList(),
                shownState(),
                failoverPaused && cluster.state() == ClusterState.LOST ? message + FAILOVER_PAUSED : message,
                model.nodes().count(),
                quantities(nodeResources.allocatable()),
                quantities(nodeResources.used()),
                quantities(cluster.ledger().held()),
                workloads.size(),
                lastSeen,
                agentVersion,
                cluster.member().map(MemberFact::kubernetesVersion).orElse(null));
    }

    private static NodePoolView view(NodePool pool) {
        return new NodePoolView(
                pool.name(),
                new TreeMap<>(pool.labels()),
                pool.taints(),
                quantities(pool.allocatable()),
                pool.count(),
                Durations.format(pool.readyWithin()));
    }

    private static Map<String, String> quantities(Resources resources) {
        return Quantities.format(resources.amounts());
    }
}
