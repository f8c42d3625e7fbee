package dev.federation.server.feature.podlogs;

import dev.federation.api.facts.AttemptId;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Needs;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.runtime.agents.SideChannel;
import dev.federation.server.runtime.loop.Loop;
import dev.federation.server.runtime.loop.Participant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** Runs a collector for each attempt whose log is wanted, which follows from committed state and from who reads. */
@Component
final class LogCollection implements Participant {
    /**
     * Beyond this many in a cluster, a log is collected only once it has a reader, or its work is over. Workloads with
     * CronJobs never give up their places, so they are counted apart and leave the others theirs.
     */
    static final int MAX_UNASKED = 200;

    private final Collector.Means means;
    private final Audience audience;
    /** Those with an author that is in its cluster. */
    private final Map<UUID, Workload> present = new HashMap<>();
    /** By attempt number. One that is done stays while its attempt does, so that it is not started again. */
    private final Map<UUID, Map<Integer, Collector>> collectors = new HashMap<>();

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
            if (Authors.of(workload).stream()
                    .anyMatch(attempt ->
                            isPresent(attempt) && Started.hasRun(attempt) && Started.hasWorkThatEnds(attempt))) {
                // Its followers were cut off when the last server stopped, and must find their places again.
                keepForAWhile(workload.id(), audience.enter(workload.id(), false));
            }
            changed(workload);
        });
        audience.anyMayHaveChanged();
    }

    @Override
    public synchronized void committed(TurnChanges changes) {
        for (WorkloadChange change : changes.workloads()) {
            UUID id = change.after().id();
            if (change.gone()) {
                present.remove(id);
                collectorsOf(id).forEach(this::stop);
            } else if (change.changesState()) {
                changed(change.after());
            }
            audience.workloadChanged(id);
        }
    }

    @Override
    public synchronized void retired() {
        List.copyOf(collectors.keySet()).forEach(id -> collectorsOf(id).forEach(this::stop));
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

    /** By cluster, for those that have a collector. */
    synchronized Map<String, Collector.State> states(UUID workload) {
        Map<String, Collector.State> states = new HashMap<>();
        collectorsOf(workload).forEach(collector -> states.put(collector.cluster(), collector.state()));
        return states;
    }

    @EventListener(ContextClosedEvent.class)
    synchronized void shutDown() {
        closed = true;
        collectors.values().forEach(all -> all.values().forEach(Collector::stop));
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
        Map<Integer, Attempt> authors = new TreeMap<>();
        Authors.of(workload).forEach(attempt -> authors.put(attempt.number(), attempt));
        if (authors.values().stream().anyMatch(LogCollection::isPresent)) {
            present.put(id, workload);
        } else {
            present.remove(id);
        }
        List<Integer> awaited =
                Needs.logs(workload).stream().map(Attempt::number).toList();
        // Those that run must know of a new attempt before it opens the log, or they would drop its part.
        for (Collector collector : collectorsOf(id)) {
            Attempt attempt = authors.get(collector.attemptId().number());
            if (attempt == null || !collector.serves(attempt) || isSpare(id, attempt, collector)) {
                stop(collector);
            } else {
                collector.follow(workload, attempt, awaited.contains(attempt.number()));
                authors.remove(attempt.number());
            }
        }
        for (Attempt attempt : authors.values()) {
            boolean cleanUpWaits = awaited.contains(attempt.number());
            if (!closed && (cleanUpWaits || (isPresent(attempt) && isWanted(id, attempt)))) {
                Collector started = new Collector(means, workload, attempt);
                collectors.computeIfAbsent(id, unused -> new HashMap<>()).put(attempt.number(), started);
                busyIn(attempt.cluster()).add(started);
                started.follow(workload, attempt, cleanUpWaits);
                started.start(() -> completed(id, started));
            }
        }
    }

    private static boolean isPresent(Attempt attempt) {
        return attempt.goal() != Order.Goal.NONE;
    }

    private boolean isWanted(UUID id, Attempt attempt) {
        if (audience.isReading(id) || (!attempt.stands() && Started.hasWorkThatEnds(attempt))) {
            return Started.mayHaveLog(attempt);
        }
        return Started.hasWorkThatEnds(attempt) && Started.hasRun(attempt) && hasPlaceFor(attempt);
    }

    private boolean hasPlaceFor(Attempt attempt) {
        boolean cron = Started.hasCronJob(attempt);
        return busyIn(attempt.cluster()).stream()
                        .filter(collector -> collector.hasCronJob() == cron)
                        .limit(MAX_UNASKED)
                        .count()
                < MAX_UNASKED;
    }

    private boolean isSpare(UUID id, Attempt attempt, Collector collector) {
        if (collector.state() == Collector.State.IDLE) {
            return !isPresent(attempt);
        }
        return !collector.isConcluded() && !audience.isReading(id) && !Started.hasWorkThatEnds(attempt);
    }

    private synchronized void completed(UUID id, Collector collector) {
        busyIn(collector.cluster()).remove(collector);
        if (!present.containsKey(id)) {
            stop(collector);
        }
    }

    private void stop(Collector collector) {
        AttemptId attempt = collector.attemptId();
        collectors.computeIfPresent(
                attempt.workload(), (id, all) -> all.remove(attempt.number(), collector) && all.isEmpty() ? null : all);
        collector.stop();
        busyIn(collector.cluster()).remove(collector);
    }

    private List<Collector> collectorsOf(UUID workload) {
        return List.copyOf(collectors.getOrDefault(workload, Map.of()).values());
    }

    private Set<Collector> busyIn(String cluster) {
        return busyByCluster.computeIfAbsent(cluster, unused -> new HashSet<>());
    }
}
