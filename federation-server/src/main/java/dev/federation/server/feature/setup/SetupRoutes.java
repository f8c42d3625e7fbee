package dev.federation.server.feature.setup;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.json.Json;
import dev.federation.api.manifest.SetupDocument;
import dev.federation.api.rest.SetupChanges;
import dev.federation.server.http.audit.AuditedRequest;
import dev.federation.server.http.openapi.ApiOperation;
import dev.federation.server.http.web.PathNames;
import dev.federation.server.http.web.QueryParameters;
import dev.federation.server.http.web.RequestBodies;
import dev.federation.server.runtime.loop.ControlLoop;
import dev.federation.server.store.database.Blocking;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

@RestController
@RequestMapping("/api/v1/setup")
final class SetupRoutes {
    private static final String NAMESPACE = "namespace: Of the checks that name none; `default` if absent";

    private final ControlLoop loop;
    private final List<SetupSource> sources;

    SetupRoutes(ControlLoop loop, List<SetupSource> sources) {
        this.loop = loop;
        this.sources = sources;
    }

    @GetMapping
    @ApiOperation(
            id = "exportSetup",
            summary = "Export all clusters, namespaces and checks as a List of manifests, without secrets",
            returns = "KubernetesObject")
    Mono<ObjectNode> export(ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange);
        return Blocking.call(() -> {
            ObjectNode list =
                    Json.MAPPER.createObjectNode().put("apiVersion", "v1").put("kind", "List");
            ArrayNode items = list.putArray("items");
            sources.stream()
                    .flatMap(source -> source.export().stream())
                    .sorted(Comparator.comparing(SetupObject::kind)
                            .thenComparing(object -> requireNonNullElse(object.namespace(), ""))
                            .thenComparing(SetupObject::name))
                    .forEach(object -> items.add(object.manifest()));
            return list;
        });
    }

    @PostMapping
    @ApiOperation(
            id = "applySetup",
            summary = "Apply manifests of clusters, namespaces and checks, in one commit",
            reads = NAMESPACE,
            body = "Setup")
    Mono<SetupChanges> apply(@RequestParam @Nullable String namespace, ServerWebExchange exchange) {
        return plan(namespace, exchange)
                .flatMap(plan -> AuditedRequest.alsoAsPuts(plan.changedPaths())
                        .then(loop.tell(plan::write))
                        .thenReturn(plan.changes()));
    }

    @PostMapping("/diff")
    @ApiOperation(
            id = "diffSetup",
            summary = "Say what such manifests would change, and change nothing",
            reads = NAMESPACE,
            body = "Setup")
    Mono<SetupChanges> diff(@RequestParam @Nullable String namespace, ServerWebExchange exchange) {
        return plan(namespace, exchange).map(SetupPlan::changes);
    }

    private Mono<SetupPlan> plan(@Nullable String namespace, ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange, "namespace");
        String ofChecks = PathNames.namespace(requireNonNullElse(namespace, "default"));
        return RequestBodies.bundle(exchange, body -> SetupDocument.readAll(body, ofChecks))
                .flatMap(documents -> Blocking.call(() -> new SetupPlan(documents, sources)));
    }
}
