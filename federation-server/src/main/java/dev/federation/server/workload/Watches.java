package dev.federation.server.workload;

import static java.util.Objects.requireNonNullElse;

import dev.federation.server.control.WorkloadChange;
import dev.federation.server.database.Blocking;
import dev.federation.server.lifecycle.Views;
import dev.federation.server.lifecycle.Workload;
import dev.federation.server.problem.ApiProblem;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.codec.ServerSentEvent;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Streams workloads as server-sent events: first the present state, then each change. An event's id is its version;
 * from one, a watch resumes with the latest state of whatever has changed since.
 */
@Component
final class Watches {
    private static final int PAGE = 500;
    private static final Duration KEEP_ALIVE = Duration.ofSeconds(15);

    private final ChangeFeed feed;
    private final WorkloadReads reads;

    Watches(ChangeFeed feed, WorkloadReads reads) {
        this.feed = feed;
        this.reads = reads;
    }

    Flux<ServerSentEvent<Object>> watch(WorkloadFilter filter, @Nullable Long resumeAfter) {
        Predicate<WorkloadChange> concerns = change ->
                filter.matches(change.after()) || (change.before() != null && filter.matches(change.before()));
        Flux<ServerSentEvent<Object>> events = feed.follow(
                concerns,
                live -> Blocking.call(reads::lastVersion).flatMapMany(now -> {
                    if (resumeAfter != null && resumeAfter > now) {
                        return Flux.error(ApiProblem.of(
                                HttpStatus.GONE,
                                "Event " + resumeAfter
                                        + " is newer than this server's data; watch again from the start"));
                    }
                    Flux<WorkloadReads.Version> later = live.filter(change -> change.version() > now)
                            .map(change -> new WorkloadReads.Version(
                                    change.version(), change.after().key(), change.gone() ? null : change.after()));
                    // The comment sends the headers, so that the client knows that the watch has begun.
                    return stored(filter, resumeAfter, now)
                            .concatWith(later)
                            .map(version -> event(filter, version))
                            .startWith(comment("watching"));
                }));
        return events.publish(shared -> shared.mergeWith(Flux.interval(KEEP_ALIVE)
                .onBackpressureDrop()
                .map(tick -> comment("keep-alive"))
                .takeUntilOther(shared.ignoreElements())));
    }

    /** A resumed watch must also learn of what was deleted, or has left its filter, while it was away. */
    private Flux<WorkloadReads.Version> stored(WorkloadFilter filter, @Nullable Long resumeAfter, long upTo) {
        boolean resumed = resumeAfter != null;
        Function<Long, Mono<List<WorkloadReads.Version>>> page = after -> Blocking.call(
                () -> reads.changed(resumed ? filter.namespacesOnly() : filter, resumed, after, upTo, PAGE));
        return page.apply(requireNonNullElse(resumeAfter, 0L))
                .expand(versions -> versions.size() < PAGE
                        ? Mono.empty()
                        : page.apply(versions.get(PAGE - 1).number()))
                .concatMapIterable(Function.identity(), 1);
    }

    private static ServerSentEvent<Object> event(WorkloadFilter filter, WorkloadReads.Version version) {
        ServerSentEvent.Builder<Object> event = ServerSentEvent.builder().id(Long.toString(version.number()));
        Workload workload = version.workload();
        if (workload != null && filter.matches(workload)) {
            return event.event("workload").data(Views.of(workload)).build();
        }
        return event.event(workload == null ? "deleted" : "left")
                .data(version.key())
                .build();
    }

    private static ServerSentEvent<Object> comment(String text) {
        return ServerSentEvent.builder().comment(text).build();
    }
}
