package dev.federation.server.feature.explain;

import static java.util.Objects.requireNonNullElseGet;

import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.BundleReader;
import dev.federation.api.manifest.Naming;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.rest.Explanation;
import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.placement.PlacementQueries;
import dev.federation.server.core.scheduling.Effort;
import dev.federation.server.core.scheduling.Rejection;
import dev.federation.server.core.scheduling.RejectionSummary;
import dev.federation.server.core.scheduling.explain.Inquiry;
import dev.federation.server.core.scheduling.fleet.PlacementRequest;
import dev.federation.server.core.scheduling.fleet.QueuedWorkload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.feature.workload.Intake;
import dev.federation.server.feature.workload.Keys;
import dev.federation.server.feature.workload.SubmissionQuery;
import dev.federation.server.http.limits.BodyMemory;
import dev.federation.server.http.limits.HeapSize;
import dev.federation.server.http.openapi.Described;
import dev.federation.server.http.web.Bodies;
import dev.federation.server.http.web.Query;
import dev.federation.server.runtime.loop.Loop;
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

/** Explains a bundle one cluster a turn, so that placing goes on in between. */
@RestController
final class ExplainRoutes {
    private static final Duration BETWEEN_TURNS = Duration.ofMillis(1);

    private final Loop loop;
    private final Intake intake;

    private record Question(QueuedWorkload ticket, List<String> unchecked, List<String> warnings) {}

    private record Opening(Question question, PlacementQueries.Preview preview, List<String> clusters) {}

    ExplainRoutes(Loop loop, Intake intake) {
        this.loop = loop;
        this.intake = intake;
    }

    @PostMapping("/api/v1/namespaces/{namespace}/explain")
    @Described(
            id = "explainBundle",
            summary = "Ask where a bundle would go, and why not elsewhere",
            reads = {"clusterSelector", "strategy", "check", "nodes: Also lists the nodes that fit the first pod"},
            body = "Bundle")
    Mono<Explanation> explain(
            @PathVariable String namespace,
            @RequestParam(defaultValue = "false") boolean nodes,
            @RequestParam(defaultValue = "false") boolean uniqueNames,
            ServerWebExchange exchange) {
        Keys.namespace(namespace);
        PlacementOverrides overrides = SubmissionQuery.overrides(exchange, "nodes");
        return Bodies.bundle(
                        exchange,
                        body -> question(
                                namespace, BundleReader.read(body, namespace, overrides, new Naming("", uniqueNames))))
                .doOnNext(question -> BodyMemory.loanOf(exchange).raiseTo(HeapSize.of(question)))
                .flatMap(question -> answer(
                        namespace,
                        inTurns(namespace, null, (plane, effort) -> openNew(plane, question, effort)),
                        nodes));
    }

    @GetMapping("/api/v1/namespaces/{namespace}/workloads/{name}/explain")
    @Described(
            id = "explainWorkload",
            summary = "Ask why a workload has no room",
            reads = "nodes: Also lists the nodes that fit the first pod",
            replies = {"404", "409: Its latest revision is not in the queue"})
    Mono<Explanation> explainWorkload(
            @PathVariable String namespace,
            @PathVariable String name,
            @RequestParam(defaultValue = "false") boolean nodes,
            ServerWebExchange exchange) {
        Query.allowOnly(exchange, "nodes");
        WorkloadKey key = Keys.of(namespace, name);
        return answer(namespace, inTurns(namespace, key, (plane, effort) -> openStored(plane, key, effort)), nodes);
    }

    private Question question(String namespace, Bundle bundle) {
        WorkloadSpec content = intake.content(bundle);
        PlacementRequest request = PlacementRequest.hypothetical(
                namespace,
                content.placement(),
                content.podSets(),
                content.services(),
                content.objects(),
                content.features());
        return new Question(
                QueuedWorkload.hypothetical(request, content.variants()), bundle.unchecked(), bundle.warnings());
    }

    private Mono<Explanation> answer(String namespace, Mono<Opening> opened, boolean listNodes) {
        return opened.flatMap(opening -> Flux.fromIterable(opening.clusters())
                .concatMap(cluster -> inTurns(
                        namespace,
                        null,
                        (plane, effort) -> plane.questions()
                                .ask(
                                        opening.preview().inquiry(),
                                        cluster,
                                        listNodes,
                                        opening.question().unchecked(),
                                        effort)))
                .concatMapIterable(answer -> answer.stream().toList())
                .collectList()
                .map(answers -> new Explanation(
                        opening.preview().chosen(),
                        opening.preview().chosen().isEmpty()
                                ? requireNonNullElseGet(opening.preview().why(), () -> summary(answers))
                                : null,
                        answers.stream().map(Inquiry.Answer::verdict).toList(),
                        opening.question().warnings())));
    }

    /** Asks until there is an answer. A costly question takes several turns, and rests between them. */
    private <T> Mono<T> inTurns(
            String namespace, @Nullable WorkloadKey subject, BiFunction<ControlPlane, Effort, T> question) {
        return Mono.defer(() -> {
            Effort effort = new Effort();
            Function<ControlPlane, PlacementQueries.Progress<T>> step =
                    plane -> plane.questions().workOn(namespace, effort, () -> question.apply(plane, effort));
            return (subject == null ? loop.ask(step) : loop.ask(subject, step))
                    .delayUntil(progress -> progress.answer().isPresent()
                            ? Mono.empty()
                            : Mono.delay(progress.rest().plus(BETWEEN_TURNS)))
                    .flatMap(progress -> Mono.justOrEmpty(progress.answer()))
                    .repeatWhenEmpty(again -> again);
        });
    }

    private static Opening openNew(ControlPlane plane, Question question, Effort effort) {
        PlacementRequest request = question.ticket().request();
        plane.checks()
                .requireDefined(
                        request.namespace(), request.placement().permit().checks());
        return open(plane, question, effort);
    }

    private static Opening openStored(ControlPlane plane, WorkloadKey key, Effort effort) {
        return open(plane, new Question(plane.workloads().queued(key), List.of(), List.of()), effort);
    }

    private static Opening open(ControlPlane plane, Question question, Effort effort) {
        QueuedWorkload ticket = question.ticket();
        return new Opening(
                question,
                plane.questions().preview(ticket, effort),
                plane.questions().clusterNames(ticket));
    }

    private static String summary(List<Inquiry.Answer> answers) {
        Map<String, Rejection> rejections = new HashMap<>();
        answers.forEach(answer -> Optional.ofNullable(answer.rejection())
                .ifPresent(rejection -> rejections.put(answer.verdict().name(), rejection)));
        return rejections.size() < answers.size()
                ? "The fleet changed while this was worked out; ask again"
                : RejectionSummary.of(rejections);
    }
}
