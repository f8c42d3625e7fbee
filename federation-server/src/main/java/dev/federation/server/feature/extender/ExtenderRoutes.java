package dev.federation.server.feature.extender;

import dev.federation.api.json.Field;
import dev.federation.api.json.InvalidField;
import dev.federation.server.core.placement.PlacementQueries;
import dev.federation.server.core.scheduling.RejectionSummary;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import dev.federation.server.http.openapi.ApiOperation;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.http.web.RequestBodies;
import dev.federation.server.runtime.loop.ControlLoop;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * The extender's filter call. It answers from memory, and always with 200: on any other status, kube-scheduler writes
 * our URL, token included, into events.
 */
@RestController
final class ExtenderRoutes {
    private static final Logger LOG = LoggerFactory.getLogger(ExtenderRoutes.class);
    /** The request holds every candidate node in full. */
    private static final int MAX_BYTES = 64 << 20;

    private final ControlLoop loop;

    ExtenderRoutes(ControlLoop loop) {
        this.loop = loop;
    }

    @PostMapping("/api/v1/extender/filter")
    @ApiOperation(
            id = "filterNodes",
            summary = "Filter virtual nodes, as a scheduler extender",
            body = "ExtenderArguments",
            replies = "200: The verdict, or the cause of a failure in Error")
    Mono<FilterResult> filter(ServerWebExchange exchange) {
        return RequestBodies.tree(exchange, MAX_BYTES)
                .flatMap(this::filter)
                .onErrorResume(cause -> Mono.just(FilterResult.error(describe(cause))));
    }

    private Mono<FilterResult> filter(JsonNode arguments) {
        JsonNode pod = field(arguments, "Pod");
        JsonNode nodeList = field(arguments, "Nodes");
        if (!pod.isObject() || !nodeList.isObject()) {
            return Mono.just(FilterResult.error("the request needs Pod and Nodes; set nodeCacheCapable: false"));
        }
        List<JsonNode> nodes = nodeList.path("items").valueStream().toList();
        Set<String> clusters =
                nodes.stream().flatMap(node -> clusterOf(node).stream()).collect(Collectors.toSet());
        return objections(Field.of(pod), clusters).map(objections -> {
            List<JsonNode> passed = new ArrayList<>();
            Map<String, String> failed = new TreeMap<>();
            for (JsonNode node : nodes) {
                clusterOf(node)
                        .map(objections::get)
                        .ifPresentOrElse(
                                why -> failed.put(
                                        node.path("metadata").path("name").stringValue(""), why),
                                () -> passed.add(node));
            }
            return new FilterResult(new FilterResult.Nodes(passed), failed, null);
        });
    }

    /**
     * Why the pod does not fit, by cluster name. A pod whose rules cannot be read fits in no member, but may still go
     * to an ordinary node.
     */
    private Mono<Map<String, String>> objections(Field pod, Set<String> clusters) {
        if (clusters.isEmpty()) {
            return Mono.just(Map.of());
        }
        BiFunction<PlacementQueries, String, Optional<String>> objection = objection(pod);
        return loop.ask(plane -> {
            Map<String, String> objections = new HashMap<>();
            // The scheduler shows reasons without their nodes, so each names its cluster.
            plane.placementQueries().clusterNames().stream()
                    .filter(clusters::contains)
                    .forEach(cluster -> objection
                            .apply(plane.placementQueries(), cluster)
                            .ifPresent(why -> objections.put(cluster, "cluster " + cluster + ": " + why)));
            return objections;
        });
    }

    private static BiFunction<PlacementQueries, String, Optional<String>> objection(Field pod) {
        try {
            PlacementRequest request = HostPodTranslator.request(pod);
            return (queries, cluster) ->
                    queries.objectionToGuest(request, cluster).map(RejectionSummary::describe);
        } catch (InvalidField invalid) {
            return (queries, cluster) -> Optional.of("The pod cannot be judged: " + invalid.getMessage());
        }
    }

    /** The member behind a virtual node. */
    private static Optional<String> clusterOf(JsonNode node) {
        JsonNode labels = node.path("metadata").path("labels");
        return labels.path("type").stringValue("").equals("virtual-kubelet")
                ? labels.path("clusterID").stringValueOpt()
                : Optional.empty();
    }

    /** Older schedulers write these names in lower case. */
    private static JsonNode field(JsonNode arguments, String name) {
        return arguments.has(name) ? arguments.path(name) : arguments.path(name.toLowerCase(Locale.ROOT));
    }

    private static String describe(Throwable cause) {
        if (cause instanceof ApiProblem problem) {
            return problem.detail();
        }
        if (cause instanceof JacksonException) {
            return "the request is not valid JSON";
        }
        LOG.error("An extender call failed", cause);
        return "the call failed; see the server's log";
    }
}
