package dev.federation.server.feature.workload;

import dev.federation.api.rest.Page;
import dev.federation.api.rest.WorkloadView;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.feature.workload.storage.WorkloadFilter;
import dev.federation.server.feature.workload.storage.WorkloadReads;
import dev.federation.server.feature.workload.watch.WorkloadWatcher;
import dev.federation.server.http.access.Caller;
import dev.federation.server.http.limits.BodyMemory;
import dev.federation.server.http.limits.HeapSize;
import dev.federation.server.http.openapi.ApiOperation;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.http.web.Paging;
import dev.federation.server.http.web.PathNames;
import dev.federation.server.http.web.QueryParameters;
import dev.federation.server.ops.settings.LimitSettings;
import dev.federation.server.store.database.Blocking;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Lists and watches of workloads. */
@RestController
@RequestMapping("/api/v1")
final class WorkloadListRoutes {
    private static final MediaType EVENTS = new MediaType(MediaType.TEXT_EVENT_STREAM, StandardCharsets.UTF_8);

    private static final int MAX_PAGE_BYTES = 8 << 20;

    /** A view is in memory twice: as records, and in the reply. */
    private static final int COPIES_OF_A_VIEW = 2;

    private final WorkloadReads reads;
    private final WorkloadWatcher watcher;

    /** A page ends early once its views pass this size in memory. */
    private final long pageBytes;

    WorkloadListRoutes(WorkloadReads reads, WorkloadWatcher watcher, LimitSettings limits) {
        this.pageBytes = Math.min(MAX_PAGE_BYTES, limits.budget().bodyBytes() / 6);
        this.reads = reads;
        this.watcher = watcher;
    }

    @GetMapping(path = {"/workloads", "/namespaces/{namespace}/workloads"})
    @ApiOperation(
            id = {"listWorkloads", "listAllWorkloads"},
            summary = "List or watch workloads",
            reads = {"phase", "cluster", "labelSelector"},
            returns = "WorkloadPage",
            replies = "410: The watch cannot be resumed from there")
    Mono<Page<WorkloadView>> list(
            @PathVariable @Nullable String namespace,
            @AuthenticationPrincipal Caller caller,
            @RequestParam @Nullable Integer limit,
            @RequestParam("continue") @Nullable String next,
            @RequestParam(defaultValue = "false") String watch,
            ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange, "phase", "cluster", "labelSelector", "limit", "continue", "watch");
        if (!watch.equals("false")) {
            throw ApiProblem.unprocessable("watch must be true or false");
        }
        WorkloadFilter filter = filter(namespace, caller, exchange);
        Paging paging = Paging.of(limit, next);
        int slash = paging.after().indexOf('/');
        WorkloadKey after = new WorkloadKey(
                paging.after().substring(0, Math.max(slash, 0)), paging.after().substring(slash + 1));
        return Blocking.call(() -> page(filter, after, paging, BodyMemory.loanOf(exchange)));
    }

    /** Workloads are read a few at a time, and only their views are kept. */
    private Page<WorkloadView> page(WorkloadFilter filter, WorkloadKey start, Paging paging, BodyMemory.Loan loan) {
        List<WorkloadView> views = new ArrayList<>();
        WorkloadKey after = start;
        int limit = paging.limit();
        long bytes = 0;
        boolean hasMore = true;
        while (hasMore && views.size() <= limit) {
            WorkloadReads.Batch<WorkloadView> batch = reads.list(filter, after, limit + 1 - views.size());
            for (WorkloadView view : batch.rows()) {
                views.add(view);
                after = new WorkloadKey(view.namespace(), view.name());
                bytes += HeapSize.of(view);
                limit = bytes > pageBytes ? Math.min(limit, views.size()) : limit;
            }
            loan.raiseTo(COPIES_OF_A_VIEW * bytes);
            hasMore = batch.hasMore();
        }
        return new Paging(limit, paging.after()).page(views, view -> view.namespace() + "/" + view.name());
    }

    /** The {@code watch} parameter selects this stream, whatever the Accept header says. */
    @GetMapping(
            path = {"/workloads", "/namespaces/{namespace}/workloads"},
            params = "watch=true")
    Mono<Void> watch(
            @PathVariable @Nullable String namespace,
            @AuthenticationPrincipal Caller caller,
            @RequestHeader("Last-Event-ID") @Nullable Long lastEventId,
            ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange, "phase", "cluster", "labelSelector", "watch");
        Flux<byte[]> events = watcher.watch(filter(namespace, caller, exchange), lastEventId);
        ServerHttpResponse response = exchange.getResponse();
        response.getHeaders().setContentType(EVENTS);
        response.getHeaders().set("X-Accel-Buffering", "no");
        return response.writeAndFlushWith(
                events.map(bytes -> Mono.just(response.bufferFactory().wrap(bytes))));
    }

    private static WorkloadFilter filter(@Nullable String namespace, Caller caller, ServerWebExchange exchange) {
        Set<String> visible = caller.seesAllNamespaces() ? null : caller.namespaces();
        return WorkloadFilter.of(
                namespace == null ? visible : Set.of(PathNames.namespace(namespace)),
                exchange.getRequest().getQueryParams());
    }
}
