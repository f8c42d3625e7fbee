package dev.federation.server.feature.explain;

import static java.util.Objects.requireNonNullElseGet;

import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.BundleReader;
import dev.federation.api.manifest.ObjectNaming;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.rest.Explanation;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.placement.PlacementQueries;
import dev.federation.server.core.scheduling.CycleState;
import dev.federation.server.core.scheduling.Rejection;
import dev.federation.server.core.scheduling.RejectionSummary;
import dev.federation.server.core.scheduling.explain.Explainer;
import dev.federation.server.core.scheduling.pending.QueuedWorkload;
import dev.federation.server.core.scheduling.request.PlacementRequest;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.feature.workload.storage.BundlePreparer;
import dev.federation.server.feature.workload.submit.SubmissionQuery;
import dev.federation.server.http.limits.BodyMemory;
import dev.federation.server.http.limits.HeapSize;
import dev.federation.server.http.openapi.ApiOperation;
import dev.federation.server.http.web.PathNames;
import dev.federation.server.http.web.QueryParameters;
import dev.federation.server.http.web.RequestBodies;
import dev.federation.server.runtime.loop.ControlLoop;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Explains where a bundle or a queued workload fits. It takes one cluster in each turn, so that placing goes on in
 * between.
 */
@RestController
final class ExplainRoutes {
    private static final Duration BETWEEN_TURNS = Duration.ofMillis(1);

    private final ControlLoop loop;
    private final BundlePreparer preparer;

    private record ExplainRequest(QueuedWorkload queued, List<String> unchecked, List<String> warnings) {}

    private record Started(ExplainRequest request, PlacementQueries.Preview preview, List<String> clusters) {}

    ExplainRoutes(ControlLoop loop, BundlePreparer preparer) {
        this.loop = loop;
        this.preparer = preparer;
    }

    @PostMapping("/api/v1/namespaces/{namespace}/explain")
    @ApiOperation(
            id = "explainBundle",
            summary = "Ask where a bundle would go, and why not elsewhere",
            reads = {"clusterSelector", "strategy", "check", "nodes: Also lists the nodes that fit the first pod"},
            body = "Bundle")
    Mono<Explanation> explain(
            @PathVariable String namespace,
            @RequestParam(defaultValue = "false") boolean nodes,
            @RequestParam(defaultValue = "false") boolean uniqueNames,
            ServerWebExchange exchange) {
        PathNames.namespace(namespace);
        PlacementOverrides overrides = SubmissionQuery.overrides(exchange, "nodes");
        return RequestBodies.bundle(
                        exchange,
                        body -> request(
                                namespace,
                                BundleReader.read(body, namespace, overrides, new ObjectNaming("", uniqueNames))))
                .doOnNext(request -> BodyMemory.loanOf(exchange).raiseTo(HeapSize.of(request)))
                .flatMap(request -> answer(
                        namespace, inTurns(namespace, null, (plane, cycle) -> openNew(plane, request, cycle)), nodes));
    }

    @GetMapping("/api/v1/namespaces/{namespace}/workloads/{name}/explain")
    @ApiOperation(
            id = "explainWorkload",
            summary = "Ask why a workload has no room",
            reads = "nodes: Also lists the nodes that fit the first pod",
            replies = {"404", "409: Its latest revision is not in the queue"})
    Mono<Explanation> explainWorkload(
            @PathVariable String namespace,
            @PathVariable String name,
            @RequestParam(defaultValue = "false") boolean nodes,
            ServerWebExchange exchange) {
        QueryParameters.allowOnly(exchange, "nodes");
        WorkloadKey key = PathNames.workloadKey(namespace, name);
        return answer(namespace, inTurns(namespace, key, (plane, cycle) -> openStored(plane, key, cycle)), nodes);
    }

    private ExplainRequest request(String namespace, Bundle bundle) {
        WorkloadSpec spec = preparer.specOf(bundle);
        PlacementRequest placement = PlacementRequest.hypothetical(
                namespace, spec.placement(), spec.podSets(), spec.services(), spec.objects(), spec.features());
        return new ExplainRequest(
                QueuedWorkload.hypothetical(placement, spec.variants()), bundle.unchecked(), bundle.warnings());
    }

    private Mono<Explanation> answer(String namespace, Mono<Started> start, boolean listNodes) {
        return start.flatMap(started -> Flux.fromIterable(started.clusters())
                .concatMap(cluster -> inTurns(
                        namespace,
                        null,
                        (plane, cycle) -> plane.placementQueries()
                                .ask(
                                        started.preview().explainer(),
                                        cluster,
                                        listNodes,
                                        started.request().unchecked(),
                                        cycle)))
                .concatMapIterable(answer -> answer.stream().toList())
                .collectList()
                .map(answers -> new Explanation(
                        started.preview().chosen(),
                        started.preview().chosen().isEmpty()
                                ? requireNonNullElseGet(started.preview().why(), () -> summary(answers))
                                : null,
                        answers.stream().map(Explainer.Answer::verdict).toList(),
                        started.request().warnings())));
    }

    /**
     * Runs the query in the loop until it has an answer. A costly query takes several turns, and pauses between them.
     */
    private <T> Mono<T> inTurns(
            String namespace, @Nullable WorkloadKey workload, BiFunction<ControlPlane, CycleState, T> request) {
        return Mono.defer(() -> {
            CycleState cycle = new CycleState();
            Function<ControlPlane, PlacementQueries.Progress<T>> step =
                    plane -> plane.placementQueries().workOn(namespace, cycle, () -> request.apply(plane, cycle));
            return (workload == null ? loop.ask(step) : loop.ask(workload, step))
                    .delayUntil(progress -> progress.answer().isPresent()
                            ? Mono.empty()
                            : Mono.delay(progress.rest().plus(BETWEEN_TURNS)))
                    .flatMap(progress -> Mono.justOrEmpty(progress.answer()))
                    .repeatWhenEmpty(again -> again);
        });
    }

    private static Started openNew(ControlPlane plane, ExplainRequest request, CycleState cycle) {
        PlacementRequest placement = request.queued().request();
        plane.checks()
                .requireDefined(
                        placement.namespace(), placement.placement().permit().checks());
        return open(plane, request, cycle);
    }

    private static Started openStored(ControlPlane plane, WorkloadKey key, CycleState cycle) {
        return open(plane, new ExplainRequest(plane.workloads().queued(key), List.of(), List.of()), cycle);
    }

    private static Started open(ControlPlane plane, ExplainRequest request, CycleState cycle) {
        QueuedWorkload queued = request.queued();
        return new Started(
                request,
                plane.placementQueries().preview(queued, cycle),
                plane.placementQueries().clusterNames(queued));
    }

    private static String summary(List<Explainer.Answer> answers) {
        Map<String, Rejection> rejections = new HashMap<>();
        answers.forEach(answer -> Optional.ofNullable(answer.rejection())
                .ifPresent(rejection -> rejections.put(answer.verdict().name(), rejection)));
        return rejections.size() < answers.size()
                ? "The fleet changed while this was worked out; ask again"
                : RejectionSummary.of(rejections);
    }
}
