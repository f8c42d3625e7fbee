package dev.federation.server.feature.workload.submit;

import static java.util.Objects.requireNonNullElse;

import dev.federation.api.manifest.Bundle;
import dev.federation.api.manifest.BundleReader;
import dev.federation.api.manifest.ObjectNaming;
import dev.federation.api.manifest.PlacementOverrides;
import dev.federation.api.rest.WorkloadView;
import dev.federation.server.core.cache.WorkloadCache;
import dev.federation.server.core.workload.Event;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.core.workload.status.WorkloadViews;
import dev.federation.server.feature.workload.storage.BundlePreparer;
import dev.federation.server.http.limits.BodyMemory;
import dev.federation.server.http.limits.Tenant;
import dev.federation.server.http.openapi.ApiOperation;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.http.web.PathNames;
import dev.federation.server.http.web.RequestBodies;
import dev.federation.server.ops.settings.LimitSettings;
import dev.federation.server.runtime.loop.ControlLoop;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** The two ways to send a bundle: under a name, or to be named after its first runnable. */
@RestController
@RequestMapping("/api/v1/namespaces/{namespace}/workloads")
final class SubmissionRoutes {

    private static final int SUFFIX_LENGTH = 10;

    private final ControlLoop loop;
    private final BundlePreparer preparer;
    private final WorkloadMemoryLimiter memory;
    private final long pendingPerNamespace;

    /** {@code request} is the digest of the idempotency key, if there is one. */
    private record Terms(
            PlacementOverrides overrides,
            boolean uniqueNames,
            boolean rerun,
            @Nullable String request) {}

    private record Submission(WorkloadKey key, BundlePreparer.Prepared prepared) {}

    SubmissionRoutes(ControlLoop loop, BundlePreparer preparer, WorkloadMemoryLimiter memory, LimitSettings limits) {
        this.memory = memory;
        this.pendingPerNamespace = limits.pendingPerNamespace();
        this.loop = loop;
        this.preparer = preparer;
    }

    @PutMapping("/{name}")
    @ApiOperation(
            id = "submitWorkload",
            summary = "Submit a bundle under a name",
            reads = {"clusterSelector", "strategy", "check", "Idempotency-Key"},
            body = "Bundle",
            replies = {"200: It existed already", "201: Created", "409: It cannot take a new revision now"})
    Mono<ResponseEntity<WorkloadView>> put(
            @PathVariable String namespace,
            @PathVariable String name,
            @RequestParam(defaultValue = "false") boolean uniqueNames,
            @RequestParam(defaultValue = "false") boolean rerun,
            ServerWebExchange exchange) {
        PathNames.workloadKey(namespace, name);
        Terms terms = terms(namespace, uniqueNames, rerun, exchange);
        return submit(exchange, terms, body -> read(namespace, name, body, terms));
    }

    /** The idempotency key decides the suffix of a generated name, so that a retry finds its first try's workload. */
    @PostMapping
    @ApiOperation(
            id = "runWorkload",
            summary = "Submit a bundle, named after its first runnable",
            reads = {"clusterSelector", "strategy", "check", "Idempotency-Key"},
            body = "Bundle",
            replies = {"200: It existed already", "201: Created", "409: It cannot take a new revision now"})
    Mono<ResponseEntity<WorkloadView>> post(
            @PathVariable String namespace,
            @RequestParam(defaultValue = "false") boolean uniqueNames,
            @RequestParam(defaultValue = "false") boolean rerun,
            ServerWebExchange exchange) {
        Terms terms = terms(PathNames.namespace(namespace), uniqueNames, rerun, exchange);
        return submit(exchange, terms, body -> {
            String hex = requireNonNullElse(terms.request(), UUID.randomUUID().toString());
            Optional<String> name = ObjectNaming.afterFirstRunnable(body, hex.substring(hex.length() - SUFFIX_LENGTH));
            if (name.isEmpty()) {
                // A misspelt kind is the likelier mistake, so first let BundleReader report where it is.
                BundleReader.read(body, namespace, terms.overrides());
                throw ApiProblem.unprocessable(
                        "the bundle has no runnable to be named after; PUT it under a name instead");
            }
            return read(namespace, name.get(), body, terms);
        });
    }

    private Terms terms(String namespace, boolean uniqueNames, boolean rerun, ServerWebExchange exchange) {

        return new Terms(
                SubmissionQuery.overrides(exchange, "rerun"),
                uniqueNames,
                rerun,
                IdempotencyKey.of(exchange)
                        .map(key -> preparer.digest(List.of(namespace, key)))
                        .orElse(null));
    }

    private Submission read(String namespace, String name, byte[] body, Terms terms) {
        Bundle bundle =
                BundleReader.read(body, namespace, terms.overrides(), new ObjectNaming(name, terms.uniqueNames()));
        WorkloadKey key = PathNames.workloadKey(namespace, name);
        return new Submission(key, preparer.prepare(key, bundle));
    }

    private Mono<ResponseEntity<WorkloadView>> submit(
            ServerWebExchange exchange, Terms terms, Function<byte[], Submission> reader) {
        return RequestBodies.bundle(exchange, reader).flatMap(submission -> {
            WorkloadKey key = submission.key();
            BundlePreparer.Prepared prepared = submission.prepared();
            Event.Submitted event = new Event.Submitted(prepared.spec(), terms.rerun(), terms.request());
            WorkloadMemoryLimiter.Estimate estimate = memory.estimate(Tenant.of(exchange), key, prepared.spec());
            BodyMemory.loanOf(exchange)
                    .raiseTo(estimate.bytes() + 3L * prepared.manifest().capacity() / 2);
            UUID id = UUID.randomUUID();
            return loop.ask(key, plane -> {
                        plane.workloads().requireRoomInQueue(key, pendingPerNamespace);
                        if (exchange.getRequest().getMethod().equals(HttpMethod.POST) && !terms.uniqueNames()) {
                            plane.serviceGuard().requireNoSecondCopy(key, prepared.spec());
                        }
                        return memory.submit(
                                plane.workloads(),
                                key,
                                id,
                                event,
                                prepared.manifest().array(),
                                estimate);
                    })
                    .map(accepted -> reply(key, accepted)
                            .body(WorkloadViews.of(accepted.workload().get(), warnings(prepared, accepted))));
        });
    }

    private static ResponseEntity.BodyBuilder reply(WorkloadKey key, WorkloadCache.Accepted accepted) {
        return accepted.created()
                ? ResponseEntity.created(
                        URI.create("/api/v1/namespaces/" + key.namespace() + "/workloads/" + key.name()))
                : ResponseEntity.ok();
    }

    private static List<String> warnings(BundlePreparer.Prepared prepared, WorkloadCache.Accepted accepted) {
        String nothingRuns =
                "No Pod or Job has changed, so nothing runs again and the outcome stands; pass rerun=true to run it";
        return Stream.concat(
                        prepared.warnings().stream(), accepted.runsNothing() ? Stream.of(nothingRuns) : Stream.of())
                .toList();
    }
}
