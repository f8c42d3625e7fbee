package dev.federation.server.control;

import dev.federation.api.rest.ClusterState;
import dev.federation.api.text.Durations;
import dev.federation.server.lifecycle.Event;
import dev.federation.server.scheduling.queue.WorkQueue;
import java.time.Instant;
import java.util.Optional;

/** Moves members between their states, and tells the queue and their workloads. */
final class Liveness {
    private final Fleet fleet;
    private final Workloads workloads;
    private final WorkQueue queue;
    private final Journal journal;
    private final ControlSettings settings;
    private Instant nextCheckpoint;

    Liveness(
            Fleet fleet, Workloads workloads, WorkQueue queue, Journal journal, ControlSettings settings, Instant now) {
        this.fleet = fleet;
        this.workloads = workloads;
        this.queue = queue;
        this.journal = journal;
        this.settings = settings;
        this.nextCheckpoint = now.plus(settings.staleAfter());
    }

    void ready(Member member, Instant now) {
        member.becomeReady(now);
        changed(member);
    }

    void unseen(Member member, String why) {
        boolean wasReady = member.isReady();
        member.becomeUnseen(why);
        if (wasReady) {
            changed(member);
            workloads.applyToAllIn(member, new Event.ClusterUnseen(member.name(), member.lastSeen()));
        }
    }

    void hangUp(Member member, String why) {
        AgentLink link = member.link;
        if (link != null) {
            member.link = null;
            journal.deliver(() -> link.close(why));
        }
        unseen(member, why);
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
            if (isDue(Optional.ofNullable(member.graceUntil), now)) {
                member.graceUntil = null;
                workloads.applyToAllIn(member, new Event.ClusterUnseen(member.name(), member.lastSeen()));
            }
            if (isDue(member.lostAt(settings), now)) {
                member.cluster.become(ClusterState.LOST);
                changed(member);
            }
            // Stores when it was last seen, and how long it has been silent.
            if (checkpoint && (member.isReady() || member.cluster.state() == ClusterState.STALE)) {
                journal.standingOf(member);
            }
        }
    }

    /** Empty for a cluster that is ready. */
    Optional<Event> asUnseen(String cluster) {
        return fleet.find(cluster)
                .filter(member -> !member.isReady())
                .map(member -> new Event.ClusterUnseen(cluster, member.lastSeen()));
    }

    Instant nextDeadline() {
        Instant next = nextCheckpoint;
        for (Member member : fleet.all()) {
            next = earlier(next, member.hangUpAt(settings));
            next = earlier(next, Optional.ofNullable(member.graceUntil));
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
        journal.occurred(member.news());
        journal.standingOf(member);
        queue.wakeAll(member.name());
    }
}
