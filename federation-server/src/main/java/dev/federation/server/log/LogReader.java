package dev.federation.server.log;

import dev.federation.server.lifecycle.Attempt;
import dev.federation.server.lifecycle.Needs;
import dev.federation.server.lifecycle.Workload;
import dev.federation.server.workload.WorkloadReads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One request's way through a stored log. It reads a page when the client has taken the last, one step at a time. */
final class LogReader {
    private static final Duration CATCH_UP_WITHIN = Duration.ofSeconds(10);
    private static final Duration END_WITHIN = Duration.ofSeconds(30);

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
    private boolean firstLook = true;
    private long runLine = -1;
    private volatile boolean done;

    LogReader(Means means, Workload workload, Wish wish) {
        this.means = means;
        this.wish = wish;
        this.workload = workload;
        this.id = workload.id();
        this.next = wish.after();
        this.seat = means.collection().enter(id);
    }

    Flux<Passage> read() {
        boolean needsPresent = !wish.follow() || (wish.tailLines() != null && wish.after() == null);
        Duration patience = workload.outcome() == null ? CATCH_UP_WITHIN : END_WITHIN;
        return (needsPresent ? caughtUp().timeout(patience, Mono.empty()) : Mono.<Void>empty())
                .thenMany(Mono.defer(this::step).repeat(() -> !done))
                .concatMapIterable(Function.identity(), 1);
    }

    void close() {
        means.collection().leave(id, seat, done);
    }

    private Mono<Void> caughtUp() {
        return Mono.defer(() -> {
                    Mono<Void> news = seat.news();
                    return isComing(means.collection().state(id)) ? news.thenReturn(false) : Mono.just(true);
                })
                .repeat()
                .any(reached -> reached)
                .then();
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
        Collector.State collector = means.collection().state(id);
        Head head = means.logs()
                .head(id)
                .filter(found -> found.isShownFor(workload))
                .orElse(null);
        boolean first = firstLook;
        firstLook = false;
        if (head != null) {
            long from = place(head, first);
            if (from < Math.min(head.endLine(), stopAt)) {
                return Optional.of(page(head, from));
            }
            seat.readUpTo(head.endByte());
        }
        done = !wish.follow() || isOver(head, collector);
        return done ? Optional.of(List.of()) : Optional.empty();
    }

    private long place(Head head, boolean first) {
        if (runLine != head.runLine()) {
            runLine = head.runLine();
            sources.clear();
            sources.addAll(wish.several() ? List.of() : means.logs().sources(id, wish.selection()));
        }
        if (first && !wish.follow()) {
            stopAt = head.endLine();
        }
        if (next == null) {
            Long tail = wish.tailLines();
            next = first && tail != null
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
        List<Passage> passages = new ArrayList<>();
        for (Chunk chunk : chunks) {
            if (sources.size() < 2 && !chunk.text().pod().isEmpty()) {
                sources.add(chunk.text().pod() + "/" + chunk.text().container());
            }
            passages.add(new Passage(chunk, from, wish.several() || sources.size() > 1));
            next = chunk.endLine();
            seat.readUpTo(chunk.endByte());
        }
        return passages;
    }

    /** Whether a follower who has had every stored line is to get no more. */
    private boolean isOver(@Nullable Head head, Collector.State collector) {
        Attempt attempt = workload.attempt();
        if (workload.outcome() == null) {
            return false;
        }
        if (attempt == null || (head != null && head.complete())) {
            return true;
        }
        if (attempt.stands()) {
            // Unless its clean-up waits, something runs on beside what has finished, and its log has no end.
            return Needs.logs(workload).isEmpty() && !isComing(collector);
        }
        return collector == Collector.State.IDLE && (workload.presence().isEmpty() || !Started.mayHaveLog(attempt));
    }

    private static boolean isComing(Collector.State collector) {
        return collector == Collector.State.BEHIND || collector == Collector.State.ENDING;
    }
}
