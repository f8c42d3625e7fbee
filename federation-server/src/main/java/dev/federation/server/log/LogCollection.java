package dev.federation.server.log;

import static java.util.Objects.requireNonNull;

import dev.federation.server.control.Changes;
import dev.federation.server.control.ControlPlane;
import dev.federation.server.control.WorkloadChange;
import dev.federation.server.delegation.SideChannel;
import dev.federation.server.lifecycle.Attempt;
import dev.federation.server.lifecycle.Needs;
import dev.federation.server.lifecycle.Workload;
import dev.federation.server.loop.Loop;
import dev.federation.server.loop.Participant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** Runs a collector for each attempt whose log is wanted, which follows from committed state and from who reads. */
@Component
final class LogCollection implements Participant {
    /** Beyond this many in a cluster, a log is collected only once it has a reader, or its work is over. */
    static final int MAX_UNASKED = 200;

    private final Collector.Means means;
    private final Audience audience;
    /** Those whose attempt is in its cluster. */
    private final Map<UUID, Workload> present = new HashMap<>();
    /** One that is done stays while its attempt does, so that it is not started again. */
    private final Map<UUID, Collector> collectors = new HashMap<>();

    private final Map<String, Set<Collector>> busyByCluster = new HashMap<>();
    private boolean closed;

    /** The loop is looked up late, as it is built from its participants. */
    LogCollection(SideChannel side, LogWrites writes, Audience audience, ObjectProvider<Loop> loop) {
        this.audience = audience;
        this.means = new Collector.Means(
                side,
                writes,
                audience,
                attempt -> loop.getObject().tell(plane -> plane.workloads().logsStored(attempt)));
    }

    @Override
    public synchronized void restore(ControlPlane plane) {
        retired();
        plane.workloads().all().forEach(workload -> {
            if (workload.presence()
                    .filter(Started::hasRun)
                    .filter(Started::hasWorkThatEnds)
                    .isPresent()) {
                // Its followers were cut off when the last server stopped, and must find their places again.
                keepForAWhile(workload.id(), audience.enter(workload.id(), false));
            }
            changed(workload);
        });
        audience.anyMayHaveChanged();
    }

    @Override
    public synchronized void committed(Changes changes) {
        for (WorkloadChange change : changes.workloads()) {
            UUID id = change.after().id();
            if (change.gone()) {
                present.remove(id);
                stop(id);
            } else if (change.changesState()) {
                changed(change.after());
            }
            audience.workloadChanged(id);
        }
    }

    @Override
    public synchronized void retired() {
        List.copyOf(collectors.keySet()).forEach(this::stop);
        present.clear();
    }

    synchronized Audience.Seat enter(UUID workload) {
        Audience.Seat seat = audience.enter(workload, true);
        reconsider(workload);
        return seat;
    }

    /** A reader who has not come to the end may be back. */
    void leave(UUID workload, Audience.Seat seat, boolean atEnd) {
        if (atEnd) {
            vacate(workload, seat);
        } else {
            keepForAWhile(workload, seat);
        }
    }

    synchronized Collector.State state(UUID workload) {
        Collector collector = collectors.get(workload);
        return collector == null ? Collector.State.IDLE : collector.state();
    }

    @EventListener(ContextClosedEvent.class)
    synchronized void shutDown() {
        closed = true;
        collectors.values().forEach(Collector::stop);
    }

    private void keepForAWhile(UUID workload, Audience.Seat seat) {
        Mono.delay(Audience.TIME_TO_RETURN).subscribe(tick -> vacate(workload, seat));
    }

    private synchronized void vacate(UUID workload, Audience.Seat seat) {
        audience.leave(workload, seat);
        if (!closed) {
            reconsider(workload);
            means.writes().trimSoon(workload);
        }
    }

    private void reconsider(UUID id) {
        Optional.ofNullable(present.get(id)).ifPresent(this::changed);
    }

    private void changed(Workload workload) {
        UUID id = workload.id();
        if (workload.presence().isPresent()) {
            present.put(id, workload);
        } else {
            present.remove(id);
        }
        Attempt attempt = workload.attempt();
        Collector collector = collectors.get(id);
        if (collector != null && (attempt == null || !collector.serves(attempt) || isSpare(workload, collector))) {
            stop(id);
            collector = null;
        }
        if (attempt == null || closed) {
            return;
        }
        boolean cleanUpWaits = !Needs.logs(workload).isEmpty();
        if (collector != null) {
            collector.follow(attempt, cleanUpWaits);
        } else if (cleanUpWaits || (present.containsKey(id) && isWanted(id, attempt))) {
            Collector started = new Collector(means, workload, attempt);
            collectors.put(id, started);
            busyIn(attempt.cluster()).add(started);
            started.follow(attempt, cleanUpWaits);
            started.start(() -> completed(id, started));
        }
    }

    private boolean isWanted(UUID id, Attempt attempt) {
        if (audience.isReading(id) || (!attempt.stands() && Started.hasWorkThatEnds(attempt))) {
            return Started.mayHaveLog(attempt);
        }
        return Started.hasWorkThatEnds(attempt)
                && Started.hasRun(attempt)
                && busyIn(attempt.cluster()).size() < MAX_UNASKED;
    }

    private boolean isSpare(Workload workload, Collector collector) {
        if (collector.state() == Collector.State.IDLE) {
            return workload.presence().isEmpty();
        }
        return !collector.isConcluded()
                && !audience.isReading(workload.id())
                && !Started.hasWorkThatEnds(requireNonNull(workload.attempt()));
    }

    private synchronized void completed(UUID id, Collector collector) {
        busyIn(collector.cluster()).remove(collector);
        if (!present.containsKey(id) && collector.equals(collectors.get(id))) {
            stop(id);
        }
    }

    private void stop(UUID id) {
        Collector collector = collectors.remove(id);
        if (collector != null) {
            collector.stop();
            busyIn(collector.cluster()).remove(collector);
        }
    }

    private Set<Collector> busyIn(String cluster) {
        return busyByCluster.computeIfAbsent(cluster, unused -> new HashSet<>());
    }
}
