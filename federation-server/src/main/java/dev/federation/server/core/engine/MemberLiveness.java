package dev.federation.server.core.engine;

import dev.federation.api.model.placement.Spread;
import dev.federation.api.rest.ClusterState;
import dev.federation.api.text.Durations;
import dev.federation.server.core.cache.WorkloadCache;
import dev.federation.server.core.fleet.AgentLink;
import dev.federation.server.core.fleet.ControlSettings;
import dev.federation.server.core.fleet.Fleet;
import dev.federation.server.core.fleet.Member;
import dev.federation.server.core.journal.Journal;
import dev.federation.server.core.scheduling.queue.SchedulingQueue;
import dev.federation.server.core.workload.Event;
import java.time.Instant;
import java.util.Optional;

/** Moves members between their states, and tells the queue and their workloads. */
final class MemberLiveness {
    private final Fleet fleet;
    private final WorkloadCache workloads;
    private final ClusterSnapshots snapshots;
    private final SchedulingQueue queue;
    private final Journal journal;
    private final ControlSettings settings;
    private Instant nextCheckpoint;

    MemberLiveness(
            Fleet fleet,
            WorkloadCache workloads,
            ClusterSnapshots snapshots,
            SchedulingQueue queue,
            Journal journal,
            ControlSettings settings,
            Instant now) {
        this.fleet = fleet;
        this.workloads = workloads;
        this.snapshots = snapshots;
        this.queue = queue;
        this.journal = journal;
        this.settings = settings;
        this.nextCheckpoint = now.plus(settings.staleAfter());
    }

    void markReady(Member member, Instant now) {
        boolean stillShownReady = member.isReconnecting();
        member.becomeReady(now);
        notifyOfLabels(member);
        if (stillShownReady) {
            journal.statusChanged(member);
            queue.wakeAll(member.name());
        } else {
            changed(member);
        }
    }

    /** Lets the workloads that are spread see whether they still select the member. */
    void notifyOfLabels(Member member) {
        Event labelled = new Event.ClusterLabelled(
                member.name(), member.cluster.registration().labels());
        workloads
                .in(member)
                .filter(workload -> workload.revision().spec().placement().replicas() != Spread.TOGETHER)
                .forEach(workload -> workloads.applyIfKnown(workload.id(), labelled));
    }

    void markUnseen(Member member, String why) {
        boolean wasShownReady = member.shownState() == ClusterState.READY;
        member.becomeUnseen(why);
        if (wasShownReady) {
            member.endGrace();
            changed(member);
            workloads.applyToAllIn(member, new Event.ClusterUnseen(member.name(), member.lastSeen()));
        }
    }

    void hangUp(Member member, String why) {
        closeLink(member, why);
        markUnseen(member, why);
    }

    /**
     * As {@link #hangUp}, but the agent of a ready cluster has one heartbeat's time to come back before users see any
     * change.
     */
    void awaitReconnect(Member member, String why, Instant now) {
        closeLink(member, why);
        if (member.isReady()) {
            // Never past the time at which its silence would have made it stale.
            member.awaitReconnectUntil(earlier(
                    now.plus(settings.heartbeatEvery()),
                    Optional.of(member.lastSeen().plus(settings.staleAfter()))));
        }
        member.becomeUnseen(why);
    }

    /** An agent that is back in time also gets time for its snapshot. */
    void connected(Member member, Instant now) {
        awaitReconnect(member, "A newer connection has taken over", now);
        member.becomeUnseen("Its agent is connected, and has yet to send a snapshot");
        if (member.isReconnecting()) {
            // Counted from when it was last seen, so that an agent which keeps dialling and never syncs gains nothing.
            member.awaitReconnectUntil(member.lastSeen().plus(settings.staleAfter()));
        }
    }

    private void closeLink(Member member, String why) {
        AgentLink link = member.link();
        if (link != null) {
            member.disconnected();
            journal.deliver(() -> link.close(why));
        }
    }

    private void endGrace(Member member) {
        boolean wasReconnecting = member.isReconnecting();
        member.endGrace();
        if (wasReconnecting) {
            changed(member);
        }
        workloads.applyToAllIn(member, new Event.ClusterUnseen(member.name(), member.lastSeen()));
    }

    void passDeadlines(Instant now) {
        boolean checkpoint = !nextCheckpoint.isAfter(now);
        if (checkpoint) {
            nextCheckpoint = now.plus(settings.staleAfter());
        }
        for (Member member : fleet.all()) {
            if (isDue(member.hangUpAt(settings), now)) {
                hangUp(member, "Nothing was heard from its agent for " + Durations.format(settings.staleAfter()));
            }
            if (isDue(member.graceUntil(), now)) {
                endGrace(member);
            }
            if (isDue(member.lostAt(settings), now)) {
                member.becomeLost();
                snapshots.stopCountingPods(member);
                changed(member);
            }
            // Stores when the member was last seen, and how long it has been silent.
            if (checkpoint && (member.isReady() || member.cluster.state() == ClusterState.STALE)) {
                journal.statusChanged(member);
            }
        }
    }

    /** The event that tells a workload that this cluster cannot be seen; empty if the cluster is ready. */
    Optional<Event> asUnseen(String cluster) {
        return fleet.find(cluster)
                .filter(member -> !member.isReady())
                .map(member -> new Event.ClusterUnseen(cluster, member.lastSeen()));
    }

    Instant nextDeadline() {
        Instant next = nextCheckpoint;
        for (Member member : fleet.all()) {
            next = earlier(next, member.hangUpAt(settings));
            next = earlier(next, member.graceUntil());
            next = earlier(next, member.lostAt(settings));
        }
        return next;
    }

    static Instant earlier(Instant one, Optional<Instant> other) {
        return other.filter(one::isAfter).orElse(one);
    }

    private static boolean isDue(Optional<Instant> deadline, Instant now) {
        return deadline.isPresent() && !deadline.get().isAfter(now);
    }

    private void changed(Member member) {
        journal.recordMetric(member.stateChangedEvent());
        journal.statusChanged(member);
        queue.wakeAll(member.name());
    }
}
