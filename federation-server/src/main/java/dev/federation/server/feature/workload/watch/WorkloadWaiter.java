package dev.federation.server.feature.workload.watch;

import dev.federation.api.json.Json;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.text.Durations;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.status.WaitCondition;
import dev.federation.server.core.workload.status.WorkloadViews;
import dev.federation.server.feature.workload.storage.WorkloadReads;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.store.database.Blocking;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import tools.jackson.databind.JsonNode;

/** Holds a request until its workload reaches a milestone, or never can. */
@Component
public final class WorkloadWaiter {
    private final ChangeFeed feed;
    private final WorkloadReads reads;

    WorkloadWaiter(ChangeFeed feed, WorkloadReads reads) {
        this.feed = feed;
        this.reads = reads;
    }

    public Mono<WorkloadView> await(WorkloadKey key, WaitCondition milestone, Duration timeout) {
        // A workload that is set aside may well be running, so the wait goes on.
        Mono<Workload> stored =
                Blocking.call(() -> reads.getUnlessSetAside(key)).flatMap(Mono::justOrEmpty);
        Mono<Workload> stillSetAside =
                Blocking.call(() -> reads.view(key)).flatMap(view -> Mono.error(timedOut(view, timeout)));
        return feed.follow(key, reader -> stored.concatWith(changes(reader)))
                .filter(workload -> isDecided(workload, milestone))
                .next()
                .switchIfEmpty(Mono.error(
                        () -> ApiProblem.unavailable("The server lost track of changes for a moment; wait again")))
                .timeout(timeout, stored.switchIfEmpty(stillSetAside))
                .map(workload -> answer(workload, milestone, timeout));
    }

    private static Flux<Workload> changes(ChangeFeed.Reader reader) {
        return Mono.defer(reader::nextChange)
                .publishOn(Schedulers.parallel())
                .then(Mono.fromSupplier(reader::take))
                .repeat(() -> !reader.isOver())
                .concatMapIterable(Function.identity(), 1)
                .mapNotNull(WorkloadWaiter::stillThere);
    }

    private static @Nullable Workload stillThere(ChangeFeed.Change change) {
        if (change.gone) {
            throw ApiProblem.notFound("Workload " + change.key + " was deleted");
        }
        return change.after;
    }

    private static boolean isDecided(Workload workload, WaitCondition milestone) {
        return milestone.reachedBy(workload) || WaitCondition.outOfReach(workload) || workload.deleting();
    }

    private static WorkloadView answer(Workload workload, WaitCondition milestone, Duration timeout) {
        WorkloadView view = WorkloadViews.of(workload);
        if (WaitCondition.outOfReach(workload)) {
            throw problem(HttpStatus.FAILED_DEPENDENCY, "Workload " + workload.key() + " failed", view);
        }
        if (milestone.reachedBy(workload)) {
            return view;
        }
        throw workload.deleting()
                ? problem(HttpStatus.FAILED_DEPENDENCY, "Workload " + workload.key() + " is being deleted", view)
                : timedOut(view, timeout);
    }

    private static ApiProblem timedOut(WorkloadView view, Duration timeout) {
        return problem(
                HttpStatus.REQUEST_TIMEOUT,
                "Workload " + new WorkloadKey(view.namespace(), view.name()) + " is still " + view.phase() + " after "
                        + Durations.format(timeout),
                view);
    }

    /** The problem also has the workload's fields, so that a script finds {@code exitCode} whatever the status. */
    private static ApiProblem problem(HttpStatus status, String what, WorkloadView view) {
        String detail = Stream.of(what, view.reason(), view.message())
                .filter(Objects::nonNull)
                .collect(Collectors.joining(": "));
        ApiProblem problem = ApiProblem.of(status, detail);
        for (Map.Entry<String, JsonNode> field :
                Json.MAPPER.<JsonNode>valueToTree(view).properties()) {
            problem = problem.with(field.getKey(), field.getValue());
        }
        return problem;
    }
}
