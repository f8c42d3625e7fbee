package dev.federation.server.feature.workload.watch;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.json.Json;
import dev.federation.api.rest.WorkloadView;
import dev.federation.server.core.journal.WorkloadChange;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.status.WorkloadViews;
import dev.federation.server.feature.workload.storage.WorkloadFilter;
import dev.federation.server.feature.workload.storage.WorkloadReads;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.store.database.Blocking;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Streams workloads as server-sent events: first the present state, then each change. An event's id is its version. A
 * watch that resumes from an id gets the latest state of whatever has changed since. A watch holds its next events as
 * bytes, and reads no further until its client has taken them.
 */
@Component
public final class WorkloadWatcher {
    private static final Duration KEEP_ALIVE_AFTER = Duration.ofSeconds(15);
    private static final byte[] KEEP_ALIVE = text(":keep-alive\n\n");

    /** A comment that sends the headers, so that the client knows that the watch has begun. */
    private static final byte[] WATCHING = text(":watching\n\n");

    private final ChangeFeed feed;
    private final WorkloadReads reads;

    WorkloadWatcher(ChangeFeed feed, WorkloadReads reads) {
        this.feed = feed;
        this.reads = reads;
    }

    /** Each buffer has whole events. */
    public Flux<byte[]> watch(WorkloadFilter filter, @Nullable Long resumeAfter) {
        Predicate<WorkloadChange> concerns = change ->
                filter.matches(change.after()) || (change.before() != null && filter.matches(change.before()));
        return feed.follow(
                concerns,
                reader -> Blocking.call(() -> begin(resumeAfter))
                        .flatMapMany(now -> Flux.concat(
                                Mono.just(WATCHING),
                                stored(filter, resumeAfter, now),
                                Mono.just(bookmark(now)),
                                live(filter, reader, now)))
                        .filter(bytes -> bytes.length > 0));
    }

    private Flux<byte[]> stored(WorkloadFilter filter, @Nullable Long resumeAfter, long upTo) {
        AtomicLong position = new AtomicLong(requireNonNullElse(resumeAfter, 0L));
        return Blocking.call(() -> {
                    long after = position.get();
                    WorkloadReads.Batch<WorkloadReads.Version> page = resumeAfter == null
                            ? reads.changed(filter, false, after, upTo)
                            : missed(filter, after, upTo);
                    ByteArrayOutputStream events = new ByteArrayOutputStream();
                    for (WorkloadReads.Version version : page.rows()) {
                        events.writeBytes(event(filter, version));
                        position.set(version.number());
                    }
                    position.set(page.hasMore() ? position.get() : upTo);
                    return events.toByteArray();
                })
                .repeat(() -> position.get() < upTo);
    }

    private static Flux<byte[]> live(WorkloadFilter filter, ChangeFeed.Reader reader, long after) {
        return Mono.defer(reader::nextChange)
                .take(KEEP_ALIVE_AFTER)
                .publishOn(Schedulers.parallel())
                .then(Mono.fromSupplier(() -> {
                    List<ChangeFeed.Change> changes = reader.take();
                    return changes.isEmpty() && !reader.isOver() ? KEEP_ALIVE : events(filter, changes, after);
                }))
                .repeat(() -> !reader.isOver());
    }

    private static byte[] events(WorkloadFilter filter, List<ChangeFeed.Change> changes, long after) {
        ByteArrayOutputStream events = new ByteArrayOutputStream();
        for (ChangeFeed.Change change : changes) {
            if (change.version > after && filter.coversNamespace(change.key.namespace())) {
                events.writeBytes(event(filter, change));
            }
        }
        return events.toByteArray();
    }

    /**
     * A resumed watch must also learn of what was deleted, or has left its filter, while it was away. A tombstone may
     * expire while it catches up. The watch then ends, and its client's next try is refused.
     */
    private WorkloadReads.Batch<WorkloadReads.Version> missed(WorkloadFilter filter, long after, long upTo) {
        WorkloadReads.Batch<WorkloadReads.Version> page = reads.changed(filter.namespacesOnly(), true, after, upTo);
        requireDeletionsSince(after);
        return page;
    }

    /** Returns the last version, up to which a watch reads from the database. */
    private long begin(@Nullable Long resumeAfter) {
        long now = reads.lastVersion();
        if (resumeAfter != null) {
            if (resumeAfter > now) {
                throw gone(resumeAfter, "newer than this server's data");
            }
            requireDeletionsSince(resumeAfter);
        }
        return now;
    }

    private void requireDeletionsSince(long version) {
        if (version < reads.expiredVersion()) {
            throw gone(version, "older than the deletions that this server remembers");
        }
    }

    private static ApiProblem gone(long version, String why) {
        return ApiProblem.of(HttpStatus.GONE, "Event " + version + " is " + why + "; watch again from the start");
    }

    private static byte[] event(WorkloadFilter filter, WorkloadReads.Version version) {
        WorkloadView view = version.view();
        return view != null && filter.matches(view)
                ? present(version.number(), view)
                : absent(version.number(), version.key(), view == null);
    }

    private static byte[] event(WorkloadFilter filter, ChangeFeed.Change change) {
        Workload workload = change.after;
        if (workload == null) {
            return event(filter, new WorkloadReads.Version(change.version, change.key, change.setAside));
        }
        return !change.gone && filter.matches(workload)
                ? change.event(() -> present(change.version, WorkloadViews.of(workload)))
                : absent(change.version, change.key, change.gone);
    }

    private static byte[] present(long version, WorkloadView view) {
        return event(version, "workload", view);
    }

    private static byte[] absent(long version, WorkloadKey key, boolean deleted) {
        return event(version, deleted ? "deleted" : "left", key);
    }

    private static byte[] event(long version, String name, Object data) {
        return text("id:" + version + "\nevent:" + name + "\ndata:" + Json.MAPPER.writeValueAsString(data) + "\n\n");
    }

    /** An id without an event. In a quiet watch, the last real event may be too old to resume from. */
    private static byte[] bookmark(long version) {
        return text("id:" + version + "\n\n");
    }

    private static byte[] text(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
