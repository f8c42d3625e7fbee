package dev.federation.server.feature.checks;

import dev.federation.api.rest.Page;
import dev.federation.api.text.Names;
import dev.federation.server.core.journal.CheckDefinition;
import dev.federation.server.http.access.Caller;
import dev.federation.server.http.access.Role;
import dev.federation.server.http.openapi.ApiOperation;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.http.web.Paging;
import dev.federation.server.http.web.PathNames;
import dev.federation.server.http.web.QueryParameters;
import dev.federation.server.http.web.RequestBodies;
import dev.federation.server.runtime.loop.ControlLoop;
import dev.federation.server.store.database.Blocking;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import tools.jackson.databind.node.ObjectNode;

/** The definitions of a namespace's checks. Anyone who reads there sees their names; only admins see their settings. */
@RestController
@RequestMapping("/api/v1/namespaces/{namespace}/checks")
final class CheckRoutes {
    private final ControlLoop loop;
    private final CheckStore store;
    private final CheckDefinitionCodec codec;

    CheckRoutes(ControlLoop loop, CheckStore store, CheckDefinitionCodec codec) {
        this.loop = loop;
        this.store = store;
        this.codec = codec;
    }

    @PutMapping("/{name}")
    @ApiOperation(
            id = "defineCheck",
            summary = "Define or replace a check",
            body = "CheckRequest",
            returns = "CheckDefinition",
            replies = {"200: Replaced", "201: Defined"})
    Mono<ResponseEntity<ObjectNode>> define(
            @PathVariable String namespace, @PathVariable String name, ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange);
        CheckDefinition.Key key = key(namespace, name);
        return RequestBodies.json(exchange)
                .flatMap(body -> Blocking.call(() -> codec.read(key, body)))
                .flatMap(definition -> loop.ask(plane -> plane.checks().define(definition))
                        .map(created -> ResponseEntity.status(created ? HttpStatus.CREATED : HttpStatus.OK)
                                .body(codec.view(definition, true))));
    }

    @GetMapping("/{name}")
    @ApiOperation(id = "getCheck", summary = "Read a check's definition", returns = "CheckDefinition", replies = "404")
    Mono<ObjectNode> get(
            @PathVariable String namespace,
            @PathVariable String name,
            @AuthenticationPrincipal Caller caller,
            ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange);
        CheckDefinition.Key key = key(namespace, name);
        return Blocking.call(() -> codec.view(
                store.find(key).orElseThrow(() -> ApiProblem.notFound("There is no check " + namespace + "/" + name)),
                caller.role() == Role.ADMIN));
    }

    @GetMapping
    @ApiOperation(id = "listChecks", summary = "List a namespace's checks", returns = "CheckDefinitionPage")
    Mono<Page<ObjectNode>> list(
            @PathVariable String namespace,
            @RequestParam @Nullable Integer limit,
            @RequestParam("continue") @Nullable String next,
            @AuthenticationPrincipal Caller caller,
            ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange, "limit", "continue");
        PathNames.namespace(namespace);
        Paging paging = Paging.of(limit, next);
        return Blocking.call(() -> paging.page(
                store.list(namespace, paging.after(), paging.limit() + 1).stream()
                        .map(definition -> codec.view(definition, caller.role() == Role.ADMIN))
                        .toList(),
                view -> view.path("name").stringValue()));
    }

    @DeleteMapping("/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @ApiOperation(id = "deleteCheck", summary = "Delete a check", replies = "404")
    Mono<Void> delete(@PathVariable String namespace, @PathVariable String name, ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange);
        CheckDefinition.Key key = key(namespace, name);
        return loop.tell(plane -> plane.checks().delete(key));
    }

    static CheckDefinition.Key key(String namespace, String name) {
        Names.dnsLabelProblem(name).ifPresent(problem -> {
            throw ApiProblem.unprocessable("check name: " + problem);
        });
        return new CheckDefinition.Key(PathNames.namespace(namespace), name);
    }
}
