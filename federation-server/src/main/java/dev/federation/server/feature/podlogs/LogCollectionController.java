package dev.federation.server.feature.podlogs;

import dev.federation.api.facts.AttemptId;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.journal.TurnChanges;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.journal.WorkloadFailure;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Deadlines;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.runtime.agents.AgentRequestChannel;
import dev.federation.server.runtime.loop.ControlLoop;
import dev.federation.server.runtime.loop.LoopParticipant;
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

/** Runs a collector for each attempt whose log is wanted. Committed state and the current readers decide which. */
@Component
final class LogCollectionController implements LoopParticipant {
    /**
     * With this many collectors busy in a cluster, another log is collected only once it has a reader, or its work is
     * over. Collectors for CronJobs never finish, so they are counted apart and cannot crowd out the others.
     */
    static final int MAX_WITHOUT_READER = 200;

    private final LogCollector.Dependencies shared;
    private final ReaderRegistry readers;
    /** The workloads that have a log source which is still in its cluster. */
    private final Map<UUID, Workload> present = new HashMap<>();
    /**
     * By workload and attempt number. A finished collector stays as long as its attempt, so that it is not started
     * again.
     */
    private final Map<UUID, Map<Integer, LogCollector>> collectors = new HashMap<>();

    private final Map<String, Set<LogCollector>> busyByCluster = new HashMap<>();
    private boolean closed;

    /** The loop is looked up late, as it is built from its participants. */
    LogCollectionController(
            AgentRequestChannel requests, LogWrites writes, ReaderRegistry readers, ObjectProvider<ControlLoop> loop) {
        this.readers = readers;
        this.shared = new LogCollector.Dependencies(
                requests,
                writes,
                readers,
                attempt -> loop.getObject().tell(plane -> plane.workloads().logsStored(attempt)));
    }

    @Override
    public synchronized void restore(ControlPlane plane) {
        retired();
        plane.workloads().all().forEach(workload -> {
            if (LogSources.of(workload).stream()
                    .anyMatch(attempt -> isPresent(attempt)
                            && AttemptProgress.hasRun(attempt)
                            && AttemptProgress.hasWorkThatEnds(attempt))) {
                // Clients that followed this log were cut off when the last server stopped. Keep their lines until they
                // have had time to return.
                unregisterLater(workload.id(), readers.register(workload.id(), false));
            }
            WorkloadFailure.blame(workload.key(), () -> reconcile(workload));
        });
        readers.anyMayHaveChanged();
    }

    @Override
    public synchronized void committed(TurnChanges changes) {
        for (WorkloadChange change : changes.workloads()) {
            UUID id = change.after().id();
            if (change.gone()) {
                present.remove(id);
                collectorsOf(id).forEach(this::stop);
            } else if (change.changesState()) {
                WorkloadFailure.blame(change.after().key(), () -> reconcile(change.after()));
            }
            readers.workloadChanged(id);
        }
    }

    @Override
    public synchronized void retired() {
        List.copyOf(collectors.keySet()).forEach(id -> collectorsOf(id).forEach(this::stop));
        present.clear();
    }

    synchronized ReaderRegistry.Registration addReader(UUID workload) {
        ReaderRegistry.Registration registration = readers.register(workload, true);
        reconsider(workload);
        return registration;
    }

    /** A reader that has not reached the end may reconnect, so its lines are kept for a while. */
    void removeReader(UUID workload, ReaderRegistry.Registration registration, boolean atEnd) {
        if (atEnd) {
            unregister(workload, registration);
        } else {
            unregisterLater(workload, registration);
        }
    }

    /** The state of each of the workload's collectors, by cluster. */
    synchronized Map<String, LogCollector.State> states(UUID workload) {
        Map<String, LogCollector.State> states = new HashMap<>();
        collectorsOf(workload).forEach(collector -> states.put(collector.cluster(), collector.state()));
        return states;
    }

    @EventListener(ContextClosedEvent.class)
    synchronized void shutDown() {
        closed = true;
        collectors.values().forEach(all -> all.values().forEach(LogCollector::stop));
    }

    private void unregisterLater(UUID workload, ReaderRegistry.Registration registration) {
        Mono.delay(ReaderRegistry.TIME_TO_RETURN).subscribe(tick -> unregister(workload, registration));
    }

    private synchronized void unregister(UUID workload, ReaderRegistry.Registration registration) {
        readers.unregister(workload, registration);
        if (!closed) {
            reconsider(workload);
            shared.writes().trimSoon(workload);
        }
    }

    private void reconsider(UUID id) {
        Optional.ofNullable(present.get(id)).ifPresent(this::reconcile);
    }

    private void reconcile(Workload workload) {
        UUID id = workload.id();
        Map<Integer, Attempt> sources = new TreeMap<>();
        LogSources.of(workload).forEach(attempt -> sources.put(attempt.number(), attempt));
        if (sources.values().stream().anyMatch(LogCollectionController::isPresent)) {
            present.put(id, workload);
        } else {
            present.remove(id);
        }
        List<Integer> awaited =
                Deadlines.awaitingLogs(workload).stream().map(Attempt::number).toList();
        // Update the running collectors first. One that did not know of a new attempt would drop that attempt's part.
        for (LogCollector collector : collectorsOf(id)) {
            Attempt attempt = sources.get(collector.attemptId().number());
            if (attempt == null || !collector.serves(attempt) || isNoLongerNeeded(id, attempt, collector)) {
                stop(collector);
            } else {
                collector.update(workload, attempt, awaited.contains(attempt.number()));
                sources.remove(attempt.number());
            }
        }
        for (Attempt attempt : sources.values()) {
            boolean cleanUpWaits = awaited.contains(attempt.number());
            if (!closed && (cleanUpWaits || (isPresent(attempt) && isWanted(id, attempt)))) {
                LogCollector started = new LogCollector(shared, workload, attempt);
                collectors.computeIfAbsent(id, unused -> new HashMap<>()).put(attempt.number(), started);
                busyIn(attempt.cluster()).add(started);
                started.update(workload, attempt, cleanUpWaits);
                started.start(() -> completed(id, started));
            }
        }
    }

    private static boolean isPresent(Attempt attempt) {
        return attempt.goal() != Order.Goal.NONE;
    }

    private boolean isWanted(UUID id, Attempt attempt) {
        if (readers.isReading(id) || (!attempt.mayRun() && AttemptProgress.hasWorkThatEnds(attempt))) {
            return AttemptProgress.mayHaveLog(attempt);
        }
        return AttemptProgress.hasWorkThatEnds(attempt) && AttemptProgress.hasRun(attempt) && hasPlaceFor(attempt);
    }

    private boolean hasPlaceFor(Attempt attempt) {
        boolean cron = AttemptProgress.hasCronJob(attempt);
        return busyIn(attempt.cluster()).stream()
                        .filter(collector -> collector.hasCronJob() == cron)
                        .limit(MAX_WITHOUT_READER)
                        .count()
                < MAX_WITHOUT_READER;
    }

    private boolean isNoLongerNeeded(UUID id, Attempt attempt, LogCollector collector) {
        if (collector.state() == LogCollector.State.IDLE) {
            return !isPresent(attempt);
        }
        return !collector.isConcluded() && !readers.isReading(id) && !AttemptProgress.hasWorkThatEnds(attempt);
    }

    private synchronized void completed(UUID id, LogCollector collector) {
        busyIn(collector.cluster()).remove(collector);
        if (!present.containsKey(id)) {
            stop(collector);
        }
    }

    private void stop(LogCollector collector) {
        AttemptId attempt = collector.attemptId();
        collectors.computeIfPresent(
                attempt.workload(), (id, all) -> all.remove(attempt.number(), collector) && all.isEmpty() ? null : all);
        collector.stop();
        busyIn(collector.cluster()).remove(collector);
    }

    private List<LogCollector> collectorsOf(UUID workload) {
        return List.copyOf(collectors.getOrDefault(workload, Map.of()).values());
    }

    private Set<LogCollector> busyIn(String cluster) {
        return busyByCluster.computeIfAbsent(cluster, unused -> new HashSet<>());
    }
}
