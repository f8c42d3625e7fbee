package dev.federation.server.feature.workload;

import dev.federation.api.rest.EventView;
import dev.federation.api.rest.Page;
import dev.federation.api.rest.WorkloadView;
import dev.federation.api.text.Durations;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.status.WaitCondition;
import dev.federation.server.core.workload.status.WorkloadViews;
import dev.federation.server.feature.workload.storage.WorkloadReads;
import dev.federation.server.feature.workload.watch.WorkloadWaiter;
import dev.federation.server.http.access.Caller;
import dev.federation.server.http.openapi.ApiOperation;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.http.web.Paging;
import dev.federation.server.http.web.PathNames;
import dev.federation.server.http.web.QueryParameters;
import dev.federation.server.runtime.loop.ControlLoop;
import dev.federation.server.store.database.Blocking;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** The routes of one workload. */
@RestController
@RequestMapping("/api/v1/namespaces/{namespace}/workloads/{name}")
final class WorkloadRoutes {
    private static final Duration LONGEST_WAIT = Duration.ofHours(24);

    private final ControlLoop loop;
    private final WorkloadReads reads;
    private final WorkloadWaiter waiter;

    WorkloadRoutes(ControlLoop loop, WorkloadReads reads, WorkloadWaiter waiter) {
        this.loop = loop;
        this.reads = reads;
        this.waiter = waiter;
    }

    @GetMapping
    @ApiOperation(id = "getWorkload", summary = "Read a workload", replies = "404")
    Mono<WorkloadView> get(@PathVariable String namespace, @PathVariable String name, ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange);
        WorkloadKey key = PathNames.workloadKey(namespace, name);
        return Blocking.call(() -> reads.view(key));
    }

    @DeleteMapping
    @ResponseStatus(HttpStatus.ACCEPTED)
    @ApiOperation(
            id = "deleteWorkload",
            summary = "Delete a workload and its objects",
            reads = "force: Does not wait for its cluster. If the agent is away, the objects stay",
            replies = {"202: It is Deleting until its cluster confirms", "404", "409: It is set aside, and needs force"
            })
    Mono<WorkloadView> delete(
            @PathVariable String namespace,
            @PathVariable String name,
            @RequestParam(defaultValue = "false") boolean force,
            ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange, "force");
        WorkloadKey key = PathNames.workloadKey(namespace, name);
        return force
                ? deleteByForce(key)
                : loop.ask(key, plane -> plane.workloads().delete(key, false)).map(WorkloadViews::of);
    }

    /** Only its row can show a workload that is set aside, so the row is read first. */
    private Mono<WorkloadView> deleteByForce(WorkloadKey key) {
        return Blocking.call(() -> reads.findView(key))
                .flatMap(stored -> loop.ask(
                                key,
                                plane -> plane.setAside().delete(key)
                                        ? Optional.<Workload>empty()
                                        : Optional.of(plane.workloads().delete(key, true)))
                        .map(deleted -> deleted.map(WorkloadViews::of)
                                .or(() -> stored)
                                .orElseThrow(() -> WorkloadReads.notFound(key))));
    }

    @PostMapping("/cancel")
    @ResponseStatus(HttpStatus.ACCEPTED)
    @ApiOperation(
            id = "cancelWorkload",
            summary = "Stop a workload, and keep its logs",
            reads = {
                "revision: Only if this is the latest revision",
                "keepServing: Only if that takes down no workload that serves"
            },
            replies = {
                "404",
                "409: Nothing of it runs any more, the revision is not the latest, or it is to keep serving"
            })
    Mono<WorkloadView> cancel(
            @PathVariable String namespace,
            @PathVariable String name,
            @RequestParam @Nullable Integer revision,
            @RequestParam(defaultValue = "false") boolean keepServing,
            @AuthenticationPrincipal Caller caller,
            ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange, "revision", "keepServing");
        WorkloadKey key = PathNames.workloadKey(namespace, name);
        Event.Cancelled request = new Event.Cancelled(revision, caller.subject());
        return loop.ask(key, plane -> {
                    if (keepServing) {
                        plane.serviceGuard().requireToKeepServing(key, request);
                    }
                    return plane.workloads().cancel(key, request);
                })
                .map(workload -> WorkloadViews.of(workload.get()));
    }

    @PostMapping("/resume")
    @ApiOperation(
            id = "resumeWorkload",
            summary = "Let a workload go on from a restored backup, even if it may have run since",
            replies = {"404", "409: It is set aside"})
    Mono<WorkloadView> resume(
            @PathVariable String namespace,
            @PathVariable String name,
            @AuthenticationPrincipal Caller caller,
            ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange);
        WorkloadKey key = PathNames.workloadKey(namespace, name);
        return loop.ask(key, plane -> plane.recovery().resume(key, caller.subject()))
                .map(workload -> WorkloadViews.of(workload.get()));
    }

    @PostMapping("/reschedule")
    @ResponseStatus(HttpStatus.ACCEPTED)
    @ApiOperation(
            id = "rescheduleWorkload",
            summary = "Move a workload to another cluster",
            reads = "force: Even if nothing else fits, work has started, data stays behind or its cluster is away",
            replies = {"404", "409: It cannot be moved, or only with force"})
    Mono<WorkloadView> reschedule(
            @PathVariable String namespace,
            @PathVariable String name,
            @RequestParam(defaultValue = "false") boolean force,
            ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange, "force");
        WorkloadKey key = PathNames.workloadKey(namespace, name);
        return loop.ask(key, plane -> plane.rescheduler().reschedule(key, force))
                .map(workload -> WorkloadViews.of(workload.get()));
    }

    @GetMapping("/wait")
    @ApiOperation(
            id = "waitForWorkload",
            summary = "Wait until a workload is placed, running or done",
            replies = {"404", "408: The time is up", "424: It has failed or is being deleted, or its rollout has halted"
            })
    Mono<WorkloadView> await(
            @PathVariable String namespace,
            @PathVariable String name,
            @RequestParam(name = "for", defaultValue = "done") String milestone,
            @RequestParam(defaultValue = "50s") String timeout,
            ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange, "for", "timeout");
        return waiter.await(PathNames.workloadKey(namespace, name), milestone(milestone), timeout(timeout));
    }

    @GetMapping("/events")
    @ApiOperation(id = "listWorkloadEvents", summary = "List a workload's events, oldest first", replies = "404")
    Mono<Page<EventView>> events(
            @PathVariable String namespace,
            @PathVariable String name,
            @RequestParam @Nullable Integer limit,
            @RequestParam("continue") @Nullable String next,
            ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange, "limit", "continue");
        WorkloadKey key = PathNames.workloadKey(namespace, name);
        Paging paging = Paging.of(limit, next);
        long after = paging.afterNumber();
        return Blocking.call(() -> reads.events(reads.view(key).id(), after, paging.limit() + 1))
                .map(rows -> paging.page(rows, row -> row.getKey().toString()))
                .map(page -> new Page<>(
                        page.items().stream().map(Map.Entry::getValue).toList(), page.next()));
    }

    private static WaitCondition milestone(String text) {
        return Arrays.stream(WaitCondition.values())
                .filter(milestone -> milestone.name().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> ApiProblem.unprocessable("for must be placed, running or done, not " + text));
    }

    private static Duration timeout(String text) {
        Duration timeout;
        try {
            timeout = Durations.parse(text);
        } catch (IllegalArgumentException e) {
            throw ApiProblem.unprocessable("timeout: " + e.getMessage());
        }
        if (timeout.isNegative() || timeout.compareTo(LONGEST_WAIT) > 0) {
            throw ApiProblem.unprocessable("timeout must be between 0s and " + Durations.format(LONGEST_WAIT));
        }
        return timeout;
    }
}
