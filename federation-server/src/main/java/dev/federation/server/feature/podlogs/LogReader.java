package dev.federation.server.feature.podlogs;

import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Needs;
import dev.federation.server.core.workload.Order;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.feature.workload.WorkloadReads;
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

/** One request's way through a stored log. It reads a page when the client has taken the last, one step at a time. */
final class LogReader {
    private static final Duration CATCH_UP_WITHIN = Duration.ofSeconds(10);
    private static final Duration END_WITHIN = Duration.ofSeconds(30);
    /** Nothing can be sent until the tail is known, so here one cluster's silence holds up the others' lines. */
    private static final Duration SHARED_TAIL_WITHIN = Duration.ofSeconds(3);

    /** What all readers use. */
    record Means(Lane lane, LogReads logs, WorkloadReads workloads, LogCollection collection) {}

    /**
     * What was asked for.
     *
     * @param after how many lines the client has had, if it resumes
     * @param several whether the manifest has several containers in the selection
     */
    record Wish(
            Selection selection,
            boolean follow,
            @Nullable Long tailLines,
            @Nullable Long after,
            boolean several) {}

    private final Means means;
    private final Wish wish;
    private final UUID id;
    private final Audience.Seat seat;
    /** Up to two. */
    private final Set<String> sources = new HashSet<>();

    private Workload workload;
    /** The next line; null until the run's log has been found. */
    private @Nullable Long next;

    private long stopAt = Long.MAX_VALUE;
    /** The clusters that had not sent all their lines when {@link #stopAt} was set. */
    private List<String> missing = List.of();
    /** Whether it has yet to find the present, at which it stops or from which it counts back. */
    private boolean catchingUp;

    private volatile boolean outOfPatience;
    private long runLine = -1;
    private volatile boolean done;

    LogReader(Means means, Workload workload, Wish wish) {
        this.means = means;
        this.wish = wish;
        this.workload = workload;
        this.id = workload.id();
        this.next = wish.after();
        this.catchingUp = !wish.follow() || needsTail();
        this.seat = means.collection().enter(id);
    }

    Flux<Passage> read() {
        Duration patience = needsTail() && wish.selection().attemptsOf(workload).size() > 1
                ? SHARED_TAIL_WITHIN
                : workload.outcome() == null ? CATCH_UP_WITHIN : END_WITHIN;
        Disposable timer = Mono.delay(patience).subscribe(tick -> {
            outOfPatience = true;
            seat.wake();
        });
        return Mono.defer(this::step)
                .repeat(() -> !done)
                .concatMapIterable(Function.identity(), 1)
                .doFinally(signal -> timer.dispose());
    }

    void close() {
        means.collection().leave(id, seat, done);
    }

    private boolean needsTail() {
        return wish.tailLines() != null && wish.after() == null;
    }

    private Mono<List<Passage>> step() {
        Mono<Void> news = seat.news();
        return means.lane()
                .call(this::look)
                .flatMap(found -> found.map(Mono::just).orElseGet(() -> news.thenReturn(List.of())));
    }

    /** Empty if there is nothing to do until something changes. The log is read last, so it is the newest. */
    private Optional<List<Passage>> look() {
        if (seat.takeChange()) {
            Optional<Workload> current = means.workloads()
                    .find(workload.key())
                    .filter(found -> found.id().equals(id));
            if (current.isEmpty()) {
                done = true;
                return Optional.of(List.of());
            }
            workload = current.get();
        }
        Map<String, Collector.State> collectors = means.collection().states(id);
        collectors.keySet().removeIf(cluster -> !wish.selection().hasCluster(cluster));
        boolean arrived =
                catchingUp && (outOfPatience || collectors.values().stream().noneMatch(Collector.State::hasMoreComing));
        catchingUp &= !arrived;
        // The lines of a spread workload are sent meanwhile, so that none waits for another cluster.
        if (catchingUp && (needsTail() || !Authors.isSpread(workload))) {
            return Optional.empty();
        }
        Head head = means.logs()
                .head(id)
                .filter(found -> found.isShownFor(workload))
                .orElse(null);
        if (arrived && wish.follow()) {
            // A follower that is cut off before its first line must not count the tail back from a later end.
            long start = head != null
                    ? place(head, true)
                    : means.logs().head(id).map(Head::endLine).orElse(0L);
            return Optional.of(List.of(Passage.bookmark(start)));
        }
        if (arrived) {
            stopAt = head == null ? 0 : head.endLine();
            missing = missing(head, collectors);
        }
        if (head != null) {
            long from = place(head, arrived);
            if (from < Math.min(head.endLine(), stopAt)) {
                return Optional.of(page(head, from));
            }
            seat.readUpTo(head.endByte());
        }
        done = !catchingUp && (!wish.follow() || isOver(head, collectors));
        long end = next == null ? 0 : next;
        return done
                ? Optional.of(missing.stream()
                        .map(cluster -> Passage.missing(cluster, end))
                        .toList())
                : Optional.empty();
    }

    private long place(Head head, boolean arrived) {
        if (runLine != head.runLine()) {
            runLine = head.runLine();
            sources.clear();
            sources.addAll(wish.several() ? List.of() : means.logs().sources(id, wish.selection()));
        }
        if (next == null) {
            Long tail = wish.tailLines();
            next = arrived && tail != null
                    ? means.logs()
                            .tail(id, wish.selection(), tail, head.endLine())
                            .orElse(head.runLine())
                    : head.runLine();
        }
        return next;
    }

    private List<Passage> page(Head head, long from) {
        long to = Math.min(head.endLine(), stopAt);
        List<Chunk> chunks = from < head.firstLine() ? List.of() : means.logs().page(id, wish.selection(), from, to);
        // Asked afterwards, since lines may have been dropped between the two reads.
        long firstKept = means.logs().head(id).map(Head::firstLine).orElse(0L);
        if (from < firstKept) {
            next = firstKept;
            return List.of(Passage.cut(from, firstKept));
        }
        next = to;
        boolean byCluster = wish.selection().cluster() == null && (head.spread() || Authors.isSpread(workload));
        List<Passage> passages = new ArrayList<>();
        for (Chunk chunk : chunks) {
            String prefix = "";
            if (!chunk.text().pod().isEmpty()) {
                String source = chunk.text().pod() + "/" + chunk.text().container();
                if (sources.size() < 2) {
                    sources.add(source);
                }
                if (byCluster || wish.several() || sources.size() > 1) {
                    prefix = "[" + (byCluster ? chunk.cluster() + "/" : "") + source + "] ";
                }
            }
            passages.add(new Passage(chunk, from, prefix));
            next = chunk.endLine();
            seat.readUpTo(chunk.endByte());
        }
        return passages;
    }

    private List<String> missing(@Nullable Head head, Map<String, Collector.State> collectors) {
        return wish.selection().attemptsOf(workload).stream()
                .filter(attempt -> head == null || !head.hasAllOf(attempt))
                .filter(attempt -> {
                    Collector.State collector = collectors.getOrDefault(attempt.cluster(), Collector.State.IDLE);
                    boolean away = collector == Collector.State.AWAY
                            || attempt.sighting().lastSeen() != null;
                    // One cluster's log so far has no hole, and nobody takes it for the whole while the work runs.
                    return collector.hasMoreComing()
                            || (away && (Authors.isSpread(workload) || workload.outcome() != null));
                })
                .map(Attempt::cluster)
                .sorted()
                .toList();
    }

    /** Whether a follower who has had every stored line is to get no more. */
    private boolean isOver(@Nullable Head head, Map<String, Collector.State> collectors) {
        return workload.outcome() != null
                && wish.selection().attemptsOf(workload).stream()
                        .filter(attempt -> head == null || !head.hasAllOf(attempt))
                        .noneMatch(attempt ->
                                isAwaited(attempt, collectors.getOrDefault(attempt.cluster(), Collector.State.IDLE)));
    }

    private boolean isAwaited(Attempt attempt, Collector.State collector) {
        if (!attempt.stands()) {
            return collector != Collector.State.IDLE
                    || (attempt.goal() != Order.Goal.NONE && Started.mayHaveLog(attempt));
        }
        // A duplicated Job fails with its first cluster, and the others still come to their end.
        boolean ends = !Needs.logs(workload).isEmpty()
                || (Authors.isSpread(workload) && attempt.content().finishes());
        // Otherwise something runs on beside what has finished, and its log has no end.
        return ends || collector.hasMoreComing();
    }
}
