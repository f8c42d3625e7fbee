package dev.federation.server.permit;

import dev.federation.api.facts.RunnableKind;
import dev.federation.api.json.InvalidField;
import dev.federation.api.manifest.BundleObject;
import dev.federation.server.check.Subject;
import dev.federation.server.control.CheckDefinition;
import dev.federation.server.database.Blocking;
import dev.federation.server.lifecycle.Content;
import dev.federation.server.lifecycle.Needs;
import dev.federation.server.lifecycle.Question;
import dev.federation.server.lifecycle.Revision;
import dev.federation.server.lifecycle.Verdict;
import dev.federation.server.lifecycle.Workload;
import dev.federation.server.loop.Loop;
import dev.federation.server.problem.ApiProblem;
import dev.federation.server.workload.Manifests;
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

/** Asks each open question of its check, and brings the verdicts to the loop. One slow check delays no other. */
@Component
final class Askings implements SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(Askings.class);

    /** Our own outage is no verdict. The question's closing ends the retries. */
    private static final Retry WHILE_UNAVAILABLE = Retry.backoff(Long.MAX_VALUE, Duration.ofMillis(200))
            .maxBackoff(Duration.ofSeconds(5))
            .filter(failure -> failure instanceof DataAccessException
                    || (failure instanceof ApiProblem problem && problem.status() == HttpStatus.SERVICE_UNAVAILABLE));

    private final Map<Question, Disposable> running = new ConcurrentHashMap<>();
    private final OpenQuestions questions;
    private final CheckStore store;
    private final Definitions definitions;
    private final Manifests manifests;
    private final Loop loop;
    private volatile @Nullable Disposable following;

    Askings(OpenQuestions questions, CheckStore store, Definitions definitions, Manifests manifests, Loop loop) {
        this.questions = questions;
        this.store = store;
        this.definitions = definitions;
        this.manifests = manifests;
        this.loop = loop;
    }

    /** Comes after the web server has started, since a check may call back at once. */
    @Override
    public void start() {
        following = questions.changes().publishOn(Schedulers.parallel()).subscribe(this::follow);
    }

    @Override
    public void stop() {
        Optional.ofNullable(following).ifPresent(Disposable::dispose);
        following = null;
        running.values().forEach(Disposable::dispose);
    }

    @Override
    public boolean isRunning() {
        return following != null;
    }

    private void follow(OpenQuestions.Change change) {
        Question question = change.question();
        Workload workload = change.workload();
        if (workload == null) {
            Optional.ofNullable(running.remove(question)).ifPresent(Disposable::dispose);
        } else {
            running.put(
                    question,
                    verdicts(question, workload)
                            .concatMap(
                                    verdict -> loop.tell(plane -> plane.checks().judge(question, verdict))
                                            .retryWhen(WHILE_UNAVAILABLE))
                            .subscribe());
        }
    }

    private Flux<Verdict> verdicts(Question question, Workload workload) {
        return Blocking.call(() -> ask(question, workload))
                .flatMapMany(Function.identity())
                .retryWhen(WHILE_UNAVAILABLE)
                .onErrorResume(failure -> Mono.just(failed(question, failure)))
                .takeUntil(Verdict::isFinal)
                .distinctUntilChanged()
                .onBackpressureLatest();
    }

    /** Empty if the definition or the workload has changed since, which closes the question. */
    private Flux<Verdict> ask(Question question, Workload workload) {
        return store.find(new CheckDefinition.Key(question.key().namespace(), question.check()))
                .filter(definition -> definition.rule().edition().equals(question.edition()))
                .map(definitions::open)
                .flatMap(check -> subject(question, workload).map(check::ask))
                .orElseGet(Flux::empty);
    }

    private Optional<Subject> subject(Question question, Workload workload) {
        Revision revision = Needs.subjectOf(workload, question);
        Content content = revision.content();
        return manifests
                .open(workload, revision)
                .map(manifest -> new Subject(
                        question,
                        content.labels(),
                        runnables(manifest.objects().stream()),
                        runnables(content.variants().all().stream()
                                .filter(variant -> variant.problem() == null)
                                .flatMap(variant -> manifest.under(variant.overrides()).stream())
                                .distinct())));
    }

    private static List<BundleObject> runnables(Stream<BundleObject> objects) {
        return objects.filter(object -> RunnableKind.of(object.ref()).isPresent())
                .toList();
    }

    private static Verdict failed(Question question, Throwable failure) {
        if (failure instanceof InvalidField wrong) {
            return Verdict.failed("Its definition is no longer valid: " + wrong.getMessage(), "the server");
        }
        LOG.atError()
                .addKeyValue("namespace", question.key().namespace())
                .addKeyValue("workload", question.key().name())
                .setCause(failure)
                .log("Check {} of {} could not be asked", question.check(), question.key());
        return Verdict.failed("It could not be asked; the server's log says why", "the server");
    }
}
