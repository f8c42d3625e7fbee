package dev.federation.server.workload;

import dev.federation.api.rest.Page;
import dev.federation.api.rest.WorkloadView;
import dev.federation.server.access.Caller;
import dev.federation.server.database.Blocking;
import dev.federation.server.lifecycle.Views;
import dev.federation.server.lifecycle.WorkloadKey;
import dev.federation.server.openapi.Described;
import dev.federation.server.problem.ApiProblem;
import dev.federation.server.web.Paging;
import dev.federation.server.web.Query;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.codec.ServerSentEvent;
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
    private final WorkloadReads reads;
    private final Watches watches;

    WorkloadListRoutes(WorkloadReads reads, Watches watches) {
        this.reads = reads;
        this.watches = watches;
    }

    @GetMapping(path = {"/workloads", "/namespaces/{namespace}/workloads"})
    @Described(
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
        Query.allowOnly(exchange, "phase", "cluster", "labelSelector", "limit", "continue", "watch");
        if (!watch.equals("false")) {
            throw ApiProblem.unprocessable("watch must be true or false");
        }
        WorkloadFilter filter = filter(namespace, caller, exchange);
        Paging paging = Paging.of(limit, next);
        int slash = paging.after().indexOf('/');
        WorkloadKey after = new WorkloadKey(
                paging.after().substring(0, Math.max(slash, 0)), paging.after().substring(slash + 1));
        return Blocking.call(() -> paging.page(
                reads.list(filter, after, paging.limit() + 1).stream()
                        .map(Views::of)
                        .toList(),
                view -> view.namespace() + "/" + view.name()));
    }

    /** The stream is chosen by the parameter, whatever the client says that it accepts. */
    @GetMapping(
            path = {"/workloads", "/namespaces/{namespace}/workloads"},
            params = "watch=true")
    ResponseEntity<Flux<ServerSentEvent<Object>>> watch(
            @PathVariable @Nullable String namespace,
            @AuthenticationPrincipal Caller caller,
            @RequestHeader("Last-Event-ID") @Nullable Long lastEventId,
            ServerWebExchange exchange) {
        Query.allowOnly(exchange, "phase", "cluster", "labelSelector", "watch");
        return ResponseEntity.ok()
                .contentType(MediaType.TEXT_EVENT_STREAM)
                .header("X-Accel-Buffering", "no")
                .body(watches.watch(filter(namespace, caller, exchange), lastEventId));
    }

    private static WorkloadFilter filter(@Nullable String namespace, Caller caller, ServerWebExchange exchange) {
        Set<String> visible = caller.seesAllNamespaces() ? null : caller.namespaces();
        return WorkloadFilter.of(
                namespace == null ? visible : Set.of(Keys.namespace(namespace)),
                exchange.getRequest().getQueryParams());
    }
}
