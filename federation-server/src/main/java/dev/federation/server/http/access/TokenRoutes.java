package dev.federation.server.http.access;

import dev.federation.api.rest.Page;
import dev.federation.api.text.Excerpt;
import dev.federation.server.http.openapi.ApiOperation;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.http.web.Paging;
import dev.federation.server.http.web.QueryParameters;
import dev.federation.server.http.web.RequestBodies;
import dev.federation.server.store.database.Blocking;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.data.domain.Limit;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

@RestController
@RequestMapping(TokenRoutes.PATH)
class TokenRoutes {
    static final String PATH = "/api/v1/tokens";

    private final TokenService tokens;
    private final TokenRepository repository;

    /** Looked up on first use, since the cluster feature in turn depends on {@link TokenService}. */
    private final ObjectProvider<KnownClusters> clusters;

    TokenRoutes(TokenService tokens, TokenRepository repository, ObjectProvider<KnownClusters> clusters) {
        this.tokens = tokens;
        this.repository = repository;
        this.clusters = clusters;
    }

    @PostMapping(produces = MediaType.APPLICATION_JSON_VALUE)
    @ApiOperation(
            id = "issueToken",
            summary = "Issue a token",
            body = "TokenRequest",
            replies = "201: Issued. No other reply has the secret")
    Mono<ResponseEntity<TokenView>> issue(ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange);
        return RequestBodies.json(exchange)
                .map(TokenGrant::read)
                .flatMap(request -> Blocking.call(() -> issueIfRegistered(request)))
                .map(token -> ResponseEntity.created(URI.create(PATH + "/" + token.id()))
                        .body(token));
    }

    @GetMapping
    @ApiOperation(id = "listTokens", summary = "List tokens")
    Mono<Page<TokenView>> list(
            ServerWebExchange exchange,
            @RequestParam @Nullable Integer limit,
            @RequestParam("continue") @Nullable String continueToken) {
        QueryParameters.allowOnly(exchange, "limit", "continue");
        Paging paging = Paging.of(limit, continueToken);
        return Blocking.call(
                        () -> repository.findByIdGreaterThanOrderById(paging.after(), Limit.of(paging.limit() + 1)))
                .map(rows ->
                        paging.page(rows.stream().map(row -> row.view(null)).toList(), TokenView::id));
    }

    @GetMapping("/{id}")
    @ApiOperation(id = "getToken", summary = "Read a token, less its secret", replies = "404")
    Mono<TokenView> get(ServerWebExchange exchange, @PathVariable String id) {
        QueryParameters.allowOnly(exchange);
        return Blocking.call(() -> find(id).view(null));
    }

    @DeleteMapping("/{id}")
    @ApiOperation(
            id = "revokeToken",
            summary = "Revoke a token",
            replies = {"204: Revoked", "404"})
    Mono<ResponseEntity<Void>> revoke(ServerWebExchange exchange, @PathVariable String id) {
        QueryParameters.allowOnly(exchange);
        return Blocking.call(() -> {
            tokens.revoke(find(id).id());
            return ResponseEntity.noContent().build();
        });
    }

    private StoredToken find(String id) {
        return repository
                .findById(id)
                .orElseThrow(() -> ApiProblem.notFound("there is no token " + Excerpt.quoted(id)));
    }

    private TokenView issueIfRegistered(TokenGrant request) {
        String cluster = request.cluster();
        if (cluster == null) {
            return tokens.issue(request);
        }
        if (clusters.getObject().exists(cluster)) {
            TokenView token = tokens.issue(request);
            // If the cluster was deleted since the first check, the deletion may not have revoked this token.
            if (clusters.getObject().exists(cluster)) {
                return token;
            }
            tokens.revoke(token.id());
        }
        throw ApiProblem.unprocessable(
                "cluster: " + Excerpt.quoted(cluster) + " is not registered; first PUT /api/v1/clusters/" + cluster);
    }
}
