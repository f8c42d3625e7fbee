package dev.federation.server.feature.podlogs;

import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Deadlines;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.feature.workload.storage.WorkloadReads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reads a stored log for one request. It reads the next page only when the client has taken the last one. */
final class LogReader {
    private static final Duration CATCH_UP_WITHIN = Duration.ofSeconds(10);
    private static final Duration END_WITHIN = Duration.ofSeconds(30);
    /** Short, since no line can be sent until the tail is known, so one silent cluster holds up the others' lines. */
    private static final Duration SHARED_TAIL_WITHIN = Duration.ofSeconds(3);

    /** Shared by all readers. */
    record Dependencies(
            BlockingExecutor executor, LogReads logs, WorkloadReads workloads, LogCollectionController controller) {}

    /**
     * What the client asked for.
     *
     * @param after how many lines the client has had, if it resumes
     * @param several whether several of the manifest's containers match the filter
     */
    record Options(
            LogFilter filter,
            boolean follow,
            @Nullable Long tailLines,
            @Nullable Long after,
            boolean several) {}

    private final Dependencies shared;
    private final Options options;
    private final UUID id;
    private final ReaderRegistry.Registration registration;
    /** Up to two of the containers seen so far. With two, each line gets its container as a prefix. */
    private final Set<String> sources = new HashSet<>();

    private Workload workload;
    /** The number of the next line to send; null until the run's log has been found. */
    private @Nullable Long next;

    private long stopAt = Long.MAX_VALUE;
    /** The clusters that had not sent all their lines when {@link #stopAt} was set. */
    private List<String> missing = List.of();
    /**
     * True until the collectors have caught up. The log's end at that moment is where a plain read stops, and where
     * {@code tailLines} counts back from.
     */
    private boolean catchingUp;

    private volatile boolean catchUpTimedOut;
    private long runLine = -1;
    private volatile boolean done;

    LogReader(Dependencies shared, Workload workload, Options options) {
        this.shared = shared;
        this.options = options;
        this.workload = workload;
        this.id = workload.id();
        this.next = options.after();
        this.catchingUp = !options.follow() || needsTail();
        this.registration = shared.controller().addReader(id);
    }

    Flux<OutgoingLines> read() {
        Duration catchUpTimeout =
                needsTail() && options.filter().attemptsOf(workload).size() > 1
                        ? SHARED_TAIL_WITHIN
                        : workload.outcome() == null ? CATCH_UP_WITHIN : END_WITHIN;
        Disposable timer = Mono.delay(catchUpTimeout).subscribe(tick -> {
            catchUpTimedOut = true;
            registration.wake();
        });
        return Mono.defer(this::step)
                .repeat(() -> !done)
                .concatMapIterable(Function.identity(), 1)
                .doFinally(signal -> timer.dispose());
    }

    void close() {
        shared.controller().removeReader(id, registration, done);
    }

    private boolean needsTail() {
        return options.tailLines() != null && options.after() == null;
    }

    private Mono<List<OutgoingLines>> step() {
        Mono<Void> change = registration.nextChange();
        return shared.executor()
                .call(this::readNext)
                .flatMap(found -> found.map(Mono::just).orElseGet(() -> change.thenReturn(List.of())));
    }

    /**
     * Returns the next lines, or empty if there is nothing to do until something changes. The log is read after the
     * workload and the collectors, so it is never older than they are.
     */
    private Optional<List<OutgoingLines>> readNext() {
        if (registration.takeChange()) {
            Optional<Workload> current = shared.workloads()
                    .find(workload.key())
                    .filter(found -> found.id().equals(id));
            if (current.isEmpty()) {
                done = true;
                return Optional.of(List.of());
            }
            workload = current.get();
        }
        Map<String, LogCollector.State> collectors = shared.controller().states(id);
        collectors.keySet().removeIf(cluster -> !options.filter().hasCluster(cluster));
        boolean caughtUp = catchingUp
                && (catchUpTimedOut || collectors.values().stream().noneMatch(LogCollector.State::hasMoreComing));
        catchingUp &= !caughtUp;
        // A spread workload's lines are sent while catching up, so that no cluster's lines wait for another's.
        if (catchingUp && (needsTail() || !LogSources.isSpread(workload))) {
            return Optional.empty();
        }
        LogMetadata metadata = shared.logs()
                .metadata(id)
                .filter(found -> found.isShownFor(workload))
                .orElse(null);
        if (caughtUp && options.follow()) {
            // Send the position first. Otherwise a client that is cut off before its first line would count the tail
            // back from a later end when it reconnects.
            long start = metadata != null
                    ? position(metadata, true)
                    : shared.logs().metadata(id).map(LogMetadata::endLine).orElse(0L);
            return Optional.of(List.of(OutgoingLines.bookmark(start)));
        }
        if (caughtUp) {
            stopAt = metadata == null ? 0 : metadata.endLine();
            missing = missing(metadata, collectors);
        }
        if (metadata != null) {
            long from = position(metadata, caughtUp);
            if (from < Math.min(metadata.endLine(), stopAt)) {
                return Optional.of(page(metadata, from));
            }
            registration.readUpTo(metadata.endByte());
        }
        done = !catchingUp && (!options.follow() || isOver(metadata, collectors));
        long end = next == null ? 0 : next;
        return done
                ? Optional.of(missing.stream()
                        .map(cluster -> OutgoingLines.missing(cluster, end))
                        .toList())
                : Optional.empty();
    }

    private long position(LogMetadata metadata, boolean caughtUp) {
        if (runLine != metadata.runLine()) {
            runLine = metadata.runLine();
            sources.clear();
            sources.addAll(options.several() ? List.of() : shared.logs().sources(id, options.filter()));
        }
        if (next == null) {
            Long tail = options.tailLines();
            next = caughtUp && tail != null
                    ? shared.logs()
                            .tail(id, options.filter(), tail, metadata.endLine())
                            .orElse(metadata.runLine())
                    : metadata.runLine();
        }
        return next;
    }

    private List<OutgoingLines> page(LogMetadata metadata, long from) {
        long to = Math.min(metadata.endLine(), stopAt);
        List<LogChunk> chunks =
                from < metadata.firstLine() ? List.of() : shared.logs().page(id, options.filter(), from, to);
        // Read after the page, since lines may have been trimmed between the two reads.
        long firstKept = shared.logs().metadata(id).map(LogMetadata::firstLine).orElse(0L);
        if (from < firstKept) {
            next = firstKept;
            return List.of(OutgoingLines.cut(from, firstKept));
        }
        next = to;
        boolean byCluster = options.filter().cluster() == null && (metadata.spread() || LogSources.isSpread(workload));
        List<OutgoingLines> outgoing = new ArrayList<>();
        for (LogChunk chunk : chunks) {
            String prefix = "";
            if (!chunk.text().pod().isEmpty()) {
                String source = chunk.text().pod() + "/" + chunk.text().container();
                if (sources.size() < 2) {
                    sources.add(source);
                }
                if (byCluster || options.several() || sources.size() > 1) {
                    prefix = "[" + (byCluster ? chunk.cluster() + "/" : "") + source + "] ";
                }
            }
            outgoing.add(new OutgoingLines(chunk, from, prefix));
            next = chunk.endLine();
            registration.readUpTo(chunk.endByte());
        }
        return outgoing;
    }

    private List<String> missing(@Nullable LogMetadata metadata, Map<String, LogCollector.State> collectors) {
        return options.filter().attemptsOf(workload).stream()
                .filter(attempt -> metadata == null || !metadata.hasAllOf(attempt))
                .filter(attempt -> {
                    LogCollector.State collector = collectors.getOrDefault(attempt.cluster(), LogCollector.State.IDLE);
                    boolean away = collector == LogCollector.State.AWAY
                            || attempt.observed().lastSeen() != null;
                    // A running workload in one cluster needs no remark: its log has no gap, and nobody takes it to be
                    // complete.
                    return collector.hasMoreComing()
                            || (away && (LogSources.isSpread(workload) || workload.outcome() != null));
                })
                .map(Attempt::cluster)
                .sorted()
                .toList();
    }

    /** Whether a client that follows the log, and has had every stored line, will get no more. */
    private boolean isOver(@Nullable LogMetadata metadata, Map<String, LogCollector.State> collectors) {
        return workload.outcome() != null
                && options.filter().attemptsOf(workload).stream()
                        .filter(attempt -> metadata == null || !metadata.hasAllOf(attempt))
                        .noneMatch(attempt -> isAwaited(
                                attempt, collectors.getOrDefault(attempt.cluster(), LogCollector.State.IDLE)));
    }

    private boolean isAwaited(Attempt attempt, LogCollector.State collector) {
        if (!attempt.mayRun()) {
            return collector != LogCollector.State.IDLE
                    || (attempt.goal() != Order.Goal.NONE && AttemptProgress.mayHaveLog(attempt));
        }
        // A duplicated Job fails as soon as it fails in one cluster, but its other copies still run to their end.
        boolean ends = !Deadlines.awaitingLogs(workload).isEmpty()
                || (LogSources.isSpread(workload) && attempt.spec().finishes());
        // In other cases a service runs on beside the finished work, so the log has no end to wait for.
        return ends || collector.hasMoreComing();
    }
}
