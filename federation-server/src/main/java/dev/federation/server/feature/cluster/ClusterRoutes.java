package dev.federation.server.feature.cluster;

import dev.federation.api.manifest.SetupDocument;
import dev.federation.api.rest.ClusterView;
import dev.federation.api.rest.Drain;
import dev.federation.api.rest.Page;
import dev.federation.api.rest.Remains;
import dev.federation.server.http.access.TokenService;
import dev.federation.server.http.openapi.ApiOperation;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.http.web.Paging;
import dev.federation.server.http.web.QueryParameters;
import dev.federation.server.http.web.RequestBodies;
import dev.federation.server.runtime.loop.ControlLoop;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

@RestController
@RequestMapping("/api/v1/clusters")
final class ClusterRoutes {
    private final ControlLoop loop;
    private final TokenService tokens;

    ClusterRoutes(ControlLoop loop, TokenService tokens) {
        this.loop = loop;
        this.tokens = tokens;
    }

    @PutMapping("/{name}")
    @ApiOperation(
            id = "registerCluster",
            summary = "Register or change a cluster",
            body = "ClusterChange",
            replies = {"200: Changed", "201: Registered"})
    Mono<ResponseEntity<ClusterView>> register(@PathVariable String name, ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange);
        requireValid(name);
        return RequestBodies.json(exchange)
                .map(body -> RegistrationChange.read(name, body))
                .flatMap(change -> loop.ask(plane -> plane.registry().register(name, change)))
                .map(registered -> ResponseEntity.status(registered.created() ? HttpStatus.CREATED : HttpStatus.OK)
                        .body(registered.cluster()));
    }

    @GetMapping("/{name}")
    @ApiOperation(id = "getCluster", summary = "Read a cluster", replies = "404")
    Mono<ClusterView> get(@PathVariable String name, ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange);
        return loop.ask(plane -> plane.registry().view(name));
    }

    @GetMapping
    @ApiOperation(id = "listClusters", summary = "List clusters")
    Mono<Page<ClusterView>> list(
            @RequestParam @Nullable Integer limit,
            @RequestParam("continue") @Nullable String next,
            ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange, "limit", "continue");
        Paging paging = Paging.of(limit, next);
        return loop.ask(plane -> plane.registry().viewsAfter(paging.after(), paging.limit() + 1))
                .map(views -> paging.page(views, ClusterView::name));
    }

    @DeleteMapping("/{name}")
    @ApiOperation(
            id = "deleteCluster",
            summary = "Remove a cluster, and revoke its agents' tokens",
            reads = "force: Fails its unfinished workloads as ClusterRemoved",
            replies = {
                "200: Removed by force, and these objects may remain there",
                "204: Removed",
                "404",
                "409: It has unfinished workloads"
            })
    Mono<ResponseEntity<Remains>> unregister(
            @PathVariable String name,
            @RequestParam(defaultValue = "false") boolean force,
            ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange, "force");
        Mono<Void> revoke =
                Mono.<Void>fromRunnable(() -> tokens.revokeAgents(name)).subscribeOn(Schedulers.boundedElastic());
        // Through a future, so that the tokens are revoked even if the caller hangs up.
        return Mono.deferContextual(context -> Mono.fromFuture(
                loop.ask(plane -> plane.registry().unregister(name, force))
                        .flatMap(revoke::thenReturn)
                        .map(remains -> force && !remains.items().isEmpty()
                                ? ResponseEntity.ok(remains)
                                : ResponseEntity.noContent().<Remains>build())
                        .contextWrite(context)
                        .toFuture(),
                true));
    }

    @PostMapping("/{name}/drain")
    @ResponseStatus(HttpStatus.ACCEPTED)
    @ApiOperation(
            id = "drainCluster",
            summary = "Cordon a cluster, and move its services away",
            replies = {"202: It is cordoned, and these workloads move or stay", "404"})
    Mono<Drain> drain(@PathVariable String name, ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange);
        return loop.ask(plane -> plane.evictions().drain(name)).map(Supplier::get);
    }

    private static void requireValid(String name) {
        SetupDocument.clusterNameProblem(name).ifPresent(problem -> {
            throw ApiProblem.unprocessable("cluster name: " + problem);
        });
    }
}
