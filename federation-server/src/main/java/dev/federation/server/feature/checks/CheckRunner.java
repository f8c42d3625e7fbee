package dev.federation.server.feature.checks;

import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.InvalidField;
import dev.federation.api.manifest.validate.BundleObject;
import dev.federation.server.core.journal.CheckDefinition;
import dev.federation.server.core.workload.CheckRequest;
import dev.federation.server.core.workload.CheckResult;
import dev.federation.server.core.workload.Revision;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadSpec;
import dev.federation.server.feature.checks.kind.CheckInput;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.runtime.loop.ControlLoop;
import dev.federation.server.runtime.manifests.EncryptedManifests;
import dev.federation.server.store.database.Blocking;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.dao.DataAccessException;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.retry.Retry;

/** Runs the check of each open request, and hands its results to the loop. One slow check delays no other. */
@Component
final class CheckRunner implements SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(CheckRunner.class);

    /** An outage of the server or its database must not fail a check. The retries end when the request closes. */
    private static final Retry WHILE_UNAVAILABLE = Retry.backoff(Long.MAX_VALUE, Duration.ofMillis(200))
            .maxBackoff(Duration.ofSeconds(5))
            .filter(failure -> failure instanceof DataAccessException
                    || (failure instanceof ApiProblem problem && problem.status() == HttpStatus.SERVICE_UNAVAILABLE));

    private final Map<CheckRequest, Disposable> running = new ConcurrentHashMap<>();
    private final OpenCheckRequests openRequests;
    private final CheckStore store;
    private final CheckDefinitionCodec codec;
    private final EncryptedManifests manifests;
    private final ControlLoop loop;
    private volatile @Nullable Disposable subscription;

    CheckRunner(
            OpenCheckRequests openRequests,
            CheckStore store,
            CheckDefinitionCodec codec,
            EncryptedManifests manifests,
            ControlLoop loop) {
        this.openRequests = openRequests;
        this.store = store;
        this.codec = codec;
        this.manifests = manifests;
        this.loop = loop;
    }

    /** Starts after the web server, since a check's receiver may call back at once. */
    @Override
    public void start() {
        subscription = openRequests.changes().publishOn(Schedulers.parallel()).subscribe(this::onChange);
    }

    @Override
    public void stop() {
        Optional.ofNullable(subscription).ifPresent(Disposable::dispose);
        subscription = null;
        running.values().forEach(Disposable::dispose);
    }

    @Override
    public boolean isRunning() {
        return subscription != null;
    }

    private void onChange(OpenCheckRequests.Change change) {
        CheckRequest request = change.request();
        Workload workload = change.workload();
        if (workload == null) {
            Optional.ofNullable(running.remove(request)).ifPresent(Disposable::dispose);
        } else {
            running.put(
                    request,
                    results(request, workload)
                            .concatMap(
                                    result -> loop.tell(plane -> plane.checks().recordResult(request, result))
                                            .retryWhen(WHILE_UNAVAILABLE))
                            .subscribe());
        }
    }

    private Flux<CheckResult> results(CheckRequest request, Workload workload) {
        return Blocking.call(() -> run(request, workload))
                .flatMapMany(Function.identity())
                .retryWhen(WHILE_UNAVAILABLE)
                .onErrorResume(failure -> Mono.just(failed(request, failure)))
                .takeUntil(CheckResult::isFinal)
                .distinctUntilChanged()
                .onBackpressureLatest();
    }

    /** Empty if the definition or the workload has changed since the request opened, which also closes the request. */
    private Flux<CheckResult> run(CheckRequest request, Workload workload) {
        return store.find(new CheckDefinition.Key(request.key().namespace(), request.check()))
                .filter(definition -> definition.rule().edition().equals(request.edition()))
                .map(codec::toCheck)
                .flatMap(check -> inputFor(request, workload).map(check::run))
                .orElseGet(Flux::empty);
    }

    private Optional<CheckInput> inputFor(CheckRequest request, Workload workload) {
        Revision revision = workload.revisions().get(request.revision());
        WorkloadSpec spec = revision.spec();
        return manifests
                .open(workload, revision)
                .map(manifest -> new CheckInput(
                        request,
                        spec.labels(),
                        runnables(manifest.objects().stream()),
                        runnables(spec.variants().all().stream()
                                .filter(variant -> variant.problem() == null)
                                .flatMap(variant -> manifest.under(variant.overrides()).stream())
                                .distinct())));
    }

    private static List<BundleObject> runnables(Stream<BundleObject> objects) {
        return objects.filter(object -> RunnableKind.of(object.ref()).isPresent())
                .toList();
    }

    private static CheckResult failed(CheckRequest request, Throwable failure) {
        if (failure instanceof InvalidField wrong) {
            return CheckResult.failed("Its definition is no longer valid: " + wrong.getMessage(), "the server");
        }
        LOG.atError()
                .addKeyValue("namespace", request.key().namespace())
                .addKeyValue("workload", request.key().name())
                .setCause(failure)
                .log("Check {} of {} could not be asked", request.check(), request.key());
        return CheckResult.failed("It could not be asked; the server's log says why", "the server");
    }
}
