package dev.federation.server.feature.namespace;

import dev.federation.api.label.LabelSelector;
import dev.federation.api.rest.NamespaceView;
import dev.federation.api.rest.Page;
import dev.federation.api.rest.SelectorView;
import dev.federation.api.text.Quantities;
import dev.federation.server.core.engine.NamespaceAccounts;
import dev.federation.server.core.scheduling.cluster.NamespaceTerms;
import dev.federation.server.http.access.Caller;
import dev.federation.server.http.openapi.ApiOperation;
import dev.federation.server.http.web.Paging;
import dev.federation.server.http.web.PathNames;
import dev.federation.server.http.web.QueryParameters;
import dev.federation.server.http.web.RequestBodies;
import dev.federation.server.runtime.loop.ControlLoop;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

@RestController
@RequestMapping("/api/v1/namespaces")
final class NamespaceRoutes {
    private final ControlLoop loop;

    NamespaceRoutes(ControlLoop loop) {
        this.loop = loop;
    }

    @PutMapping("/{namespace}")
    @ApiOperation(
            id = "changeNamespace",
            summary = "Set a namespace's quota, weight or clusters",
            body = "NamespaceChange")
    Mono<NamespaceView> change(@PathVariable String namespace, ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange);
        PathNames.namespace(namespace);
        return RequestBodies.json(exchange)
                .map(body -> NamespaceTermsChange.read(namespace, body))
                .flatMap(change -> loop.ask(plane -> plane.namespaces().change(namespace, change)))
                .map(NamespaceRoutes::view);
    }

    @GetMapping("/{namespace}")
    @ApiOperation(id = "getNamespace", summary = "Read any namespace's quota, weight and usage")
    Mono<NamespaceView> get(@PathVariable String namespace, ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange);
        PathNames.namespace(namespace);
        return loop.ask(plane -> plane.namespaces().account(namespace)).map(NamespaceRoutes::view);
    }

    @GetMapping
    @ApiOperation(id = "listNamespaces", summary = "List the namespaces that were set, use room or wait for it")
    Mono<Page<NamespaceView>> list(
            @AuthenticationPrincipal Caller caller,
            @RequestParam @Nullable Integer limit,
            @RequestParam("continue") @Nullable String next,
            ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange, "limit", "continue");
        Paging paging = Paging.of(limit, next);
        return loop.ask(plane -> plane.namespaces().all())
                .map(accounts -> accounts.stream()
                        .map(NamespaceRoutes::view)
                        .filter(view -> caller.sees(view.name()) && view.name().compareTo(paging.after()) > 0)
                        .limit(paging.limit() + 1L)
                        .toList())
                .map(views -> paging.page(views, NamespaceView::name));
    }

    private static NamespaceView view(NamespaceAccounts.Account account) {
        NamespaceTerms terms = account.terms();
        return new NamespaceView(
                terms.namespace(),
                Quantities.format(terms.quota().amounts()),
                terms.weight(),
                terms.clusterSelector().equals(LabelSelector.EVERYTHING)
                        ? null
                        : SelectorView.of(terms.clusterSelector()),
                Quantities.format(account.used().orElse(terms.quota().times(0)).amounts()),
                account.waiting());
    }
}
