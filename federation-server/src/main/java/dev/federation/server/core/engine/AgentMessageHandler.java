package dev.federation.server.core.engine;

import dev.federation.api.facts.Fact;
import dev.federation.api.wire.AgentMessage;
import dev.federation.api.wire.Protocol;
import dev.federation.api.wire.Report;
import dev.federation.api.wire.ServerMessage;
import dev.federation.server.core.cache.WorkloadCache;
import dev.federation.server.core.fleet.AgentLink;
import dev.federation.server.core.fleet.ControlSettings;
import dev.federation.server.core.fleet.Fleet;
import dev.federation.server.core.fleet.Member;
import dev.federation.server.core.journal.Journal;
import dev.federation.server.core.metrics.MetricEvent;
import dev.federation.server.core.restore.RestoreDetector;
import dev.federation.server.core.scheduling.model.ClusterModel;
import dev.federation.server.core.workload.Event;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Handles the agents' messages. A message on a link that is not its cluster's current one is ignored. */
public final class AgentMessageHandler {
    private final Fleet fleet;
    private final WorkloadCache workloads;
    private final MemberLiveness liveness;
    private final RestoreDetector detector;
    private final OrderDispatcher dispatcher;
    private final ClusterSnapshots snapshots;
    private final Journal journal;
    private final ControlSettings settings;
    private final InstantSource clock;

    AgentMessageHandler(
            Fleet fleet,
            WorkloadCache workloads,
            MemberLiveness liveness,
            RestoreDetector detector,
            OrderDispatcher dispatcher,
            ClusterSnapshots snapshots,
            Journal journal,
            ControlSettings settings,
            InstantSource clock) {
        this.fleet = fleet;
        this.workloads = workloads;
        this.liveness = liveness;
        this.detector = detector;
        this.dispatcher = dispatcher;
        this.snapshots = snapshots;
        this.journal = journal;
        this.settings = settings;
        this.clock = clock;
    }

    public void hello(AgentLink link, AgentMessage.Hello hello) {
        Optional<String> objection = objection(link, hello);
        if (objection.isPresent()) {
            journal.deliver(() -> link.close(objection.get()));
            fleet.find(link.cluster())
                    .filter(member -> member.link() == null)
                    .ifPresent(member -> liveness.markUnseen(member, "An agent was refused: " + objection.get()));
            return;
        }
        Member member = fleet.get(link.cluster());
        journal.changing();
        detector.connected(member.name(), hello.lastCommits().get(settings.federationId()));
        liveness.connected(member, clock.instant());
        member.connected(link, hello, clock.instant());
        journal.statusChanged(member);
        journal.recordMetric(new MetricEvent.Connected(member.name()));
        journal.deliver(() -> link.send(
                new ServerMessage.Welcome(settings.federationId(), link.cluster(), settings.heartbeatEvery())));
        dispatcher.opened(link);
    }

    /** A part of a snapshot came, which shows that the link is alive. */
    public void heard(AgentLink link) {
        on(link, member -> member.snapshotPartReceived(clock.instant()));
    }

    public void snapshot(AgentLink link, ClusterModel model) {
        on(link, member -> {
            member.snapshotReceived();
            snapshots.replace(member, model);
            liveness.markReady(member, clock.instant());
        });
    }

    /** Hangs up if these facts would take the cluster's snapshot past its size limit. Their delta is then ignored. */
    public void requireRoom(AgentLink link, List<Fact> coming, long maxBytes) {
        on(link, member -> {
            if (member.isReady()) {
                member.cluster
                        .ledger()
                        .model()
                        .excess(coming, maxBytes)
                        .ifPresent(excess -> liveness.hangUp(member, "Its snapshot " + excess));
            }
        });
    }

    public void delta(AgentLink link, AgentMessage.Delta delta) {
        on(link, member -> {
            member.heard(clock.instant());
            if (!member.isReady()) {
                return;
            }
            if (delta.sequence() != member.lastDelta() + 1) {
                liveness.hangUp(
                        member,
                        "Delta " + delta.sequence() + " came after " + member.lastDelta()
                                + ", so a new snapshot is needed");
                return;
            }
            member.deltaReceived();
            snapshots.apply(member, delta);
            delta.reports().forEach(report -> report(member, link, report));
        });
    }

    public void heartbeat(AgentLink link, AgentMessage.Heartbeat heartbeat) {
        on(link, member -> {
            if (heartbeat.problem() != null) {
                liveness.markUnseen(member, "Its agent cannot see it: " + heartbeat.problem());
            }
            member.heard(clock.instant());
            dispatcher.acknowledgeHeartbeat(member, link);
        });
    }

    /** The agent or the network ended the connection, and the agent will probably dial again at once. */
    public void dropped(AgentLink link, String why) {
        on(link, member -> liveness.awaitReconnect(member, why, clock.instant()));
    }

    /** The server ended the connection, for this reason. */
    public void closed(AgentLink link, String why) {
        on(link, member -> liveness.hangUp(member, why));
    }

    /** An agent speaks only for the workloads in its own cluster. */
    private void report(Member member, AgentLink link, Report report) {
        if (member.workloads().contains(report.attempt().workload())) {
            workloads.apply(report.attempt().workload(), new Event.Reported(member.name(), report));
        }
        if (report instanceof Report.Ended
                && !member.workloads().contains(report.attempt().workload())) {
            journal.deliver(() -> link.send(new ServerMessage.Forget(report.attempt())));
        }
    }

    private Optional<String> objection(AgentLink link, AgentMessage.Hello hello) {
        Member member = fleet.find(link.cluster()).orElse(null);
        if (member == null) {
            return Optional.of("No cluster is registered as " + link.cluster());
        }
        if (hello.protocol() != Protocol.VERSION) {
            return Optional.of("The agent speaks protocol " + hello.protocol() + " and the server " + Protocol.VERSION
                    + "; upgrade the older one");
        }
        if (member.uid() != null && !member.uid().equals(hello.clusterUid())) {
            return Optional.of("The name " + link.cluster() + " belongs to the cluster whose kube-system has the UID "
                    + member.uid() + ", not " + hello.clusterUid()
                    + "; register this cluster under another name, or delete the registration first");
        }
        // Two live agents would take the connection from each other for ever, and both create pods.
        boolean taken = member.link() != null
                && member.heardAt()
                        .plus(settings.heartbeatEvery().multipliedBy(2))
                        .isAfter(clock.instant());
        return taken ? Optional.of("Another agent is connected for " + link.cluster()) : Optional.empty();
    }

    private void on(AgentLink link, Consumer<Member> action) {
        journal.changing();
        fleet.find(link.cluster()).filter(member -> link.equals(member.link())).ifPresent(action);
    }
}
