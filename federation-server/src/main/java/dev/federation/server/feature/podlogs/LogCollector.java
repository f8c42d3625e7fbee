package dev.federation.server.feature.podlogs;

import dev.federation.api.facts.AttemptId;
import dev.federation.api.wire.AgentReply;
import dev.federation.api.wire.AgentRequest;
import dev.federation.api.wire.LogText;
import dev.federation.server.core.workload.Attempt;
import dev.federation.server.core.workload.Workload;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.runtime.agents.AgentRequestChannel;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.util.retry.Retry;

/** Copies the log of one attempt's run from its agent into the database. It resumes after each reconnection. */
final class LogCollector {
    private static final Logger LOG = LoggerFactory.getLogger(LogCollector.class);

    /** How long collecting goes on after the attempt's removal is ordered. The agent normally ends the log sooner. */
    private static final Duration LINGER = Duration.ofSeconds(45);

    enum State {
        /** The agent has lines that are not stored yet. */
        BEHIND,
        CAUGHT_UP,
        /** The work is over, and the last lines are on their way. */
        ENDING,
        /** The agent is not connected, or cannot take the request. */
        AWAY,
        /** Nothing is being collected. */
        IDLE;

        boolean hasMoreComing() {
            return this == BEHIND || this == ENDING;
        }
    }

    /** Shared by all collectors. {@code stored} tells the loop that an attempt's log is complete. */
    record Dependencies(
            AgentRequestChannel requests,
            LogWrites writes,
            ReaderRegistry readers,
            Function<AttemptId, Mono<Void>> stored) {}

    private final Dependencies shared;
    private final UUID id;
    private final WorkloadKey key;
    private final Sinks.Empty<Void> workEnded = Sinks.empty();
    private final Sinks.Empty<Void> cleanUpWaiting = Sinks.empty();
    private final Sinks.Empty<Void> removalOrdered = Sinks.empty();
    private final Disposable.Swap running = Disposables.swap();
    /** No longer updated once the attempt's work has ended. */
    private volatile Attempt attempt;

    private volatile Workload workload;
    private volatile State state = State.BEHIND;
    private volatile boolean concluded;

    LogCollector(Dependencies shared, Workload workload, Attempt attempt) {
        this.shared = shared;
        this.id = workload.id();
        this.key = workload.key();
        this.workload = workload;
        this.attempt = attempt;
    }

    void start(Runnable complete) {
        Mono<Boolean> collecting = AttemptProgress.mayHaveLog(attempt)
                ? collect()
                        .timeout(
                                removalOrdered.asMono().then(Mono.delay(LINGER)),
                                close("the log may be incomplete: cluster " + attempt.cluster()
                                        + " did not send its end in time"))
                : close(null);
        running.update(collecting
                .doOnSuccess(done -> {
                    state = State.IDLE;
                    complete.run();
                    shared.readers().logChanged(id);
                })
                .then(cleanUpWaiting.asMono())
                .then(Mono.defer(() -> shared.stored().apply(attemptId())).retryWhen(retryForever()))
                .subscribe());
    }

    /** Gives the collector the latest committed state of its workload and attempt. */
    void update(Workload whole, Attempt now, boolean cleanUpWaits) {
        workload = whole;
        if (!concluded) {
            attempt = now;
        }
        if (cleanUpWaits || !now.mayRun()) {
            concluded = true;
            workEnded.tryEmitEmpty();
        }
        if (cleanUpWaits) {
            cleanUpWaiting.tryEmitEmpty();
        }
        if (!now.mayRun()) {
            removalOrdered.tryEmitEmpty();
        }
    }

    void stop() {
        running.dispose();
    }

    /**
     * Whether this collector is the one for that attempt. After its run has ended, a new revision in the same attempt
     * needs a new collector.
     */
    boolean serves(Attempt now) {
        return now.number() == attempt.number()
                && (!concluded || now.order().revision() == attempt.order().revision());
    }

    boolean isConcluded() {
        return concluded;
    }

    boolean hasCronJob() {
        return AttemptProgress.hasCronJob(attempt);
    }

    String cluster() {
        return attempt.cluster();
    }

    State state() {
        State now = state;
        return concluded && (now == State.BEHIND || now == State.CAUGHT_UP) ? State.ENDING : now;
    }

    private Mono<Boolean> collect() {
        return open().flatMapMany(opened -> opened.part().complete() ? Flux.just(true) : pull(opened))
                .repeat()
                .retryWhen(retryForever())
                .filter(complete -> complete)
                .next();
    }

    private Mono<LogWrites.Opened> open() {
        return Mono.defer(() -> shared.writes()
                .open(id, attempt, () -> running.isDisposed() ? Optional.empty() : Optional.of(workload)));
    }

    /** Pulls lines over one connection. After each reply, it emits whether the log is complete. */
    private Flux<Boolean> pull(LogWrites.Opened opened) {
        AgentRequest request = new AgentRequest.FollowLogs(
                attemptId(), key.namespace(), opened.positions(), AttemptProgress.ranOnce(attempt));
        return shared.requests()
                .pull(attempt.cluster(), request, workEnded.asMono(), reply -> store(opened.part(), reply))
                .map(reply -> {
                    AgentReply.Logs.Progress progress = reply instanceof AgentReply.Logs logs ? logs.progress() : null;
                    state = progress == null
                            ? State.AWAY
                            : progress == AgentReply.Logs.Progress.BEHIND ? State.BEHIND : State.CAUGHT_UP;
                    shared.readers().logChanged(id);
                    return progress == AgentReply.Logs.Progress.COMPLETE;
                });
    }

    private Mono<Void> store(LogMetadata.Part part, AgentReply reply) {
        return reply instanceof AgentReply.Logs logs
                        && (!logs.texts().isEmpty()
                                || !logs.positions().isEmpty()
                                || logs.progress() == AgentReply.Logs.Progress.COMPLETE)
                ? shared.writes().append(id, attempt, part, logs)
                : Mono.empty();
    }

    /** Marks the log complete without asking the agent, after a last remark if one is given. */
    private Mono<Boolean> close(@Nullable String remark) {
        List<LogText> last =
                remark == null ? List.of() : List.of(new LogText("", "", ByteBuffer.wrap(LogText.remark(remark))));
        return open().filter(opened -> !opened.part().complete())
                .flatMap(opened ->
                        store(opened.part(), new AgentReply.Logs(last, List.of(), AgentReply.Logs.Progress.COMPLETE)))
                .retryWhen(retryForever())
                .thenReturn(true);
    }

    private Retry retryForever() {
        return Retry.backoff(Long.MAX_VALUE, Duration.ofMillis(200))
                .maxBackoff(Duration.ofSeconds(5))
                .doBeforeRetry(retry -> {
                    // The first failures are ordinary: the workload was deleted, or the loop is yet to start.
                    if (retry.totalRetries() == 3) {
                        LOG.atWarn()
                                .addKeyValue("namespace", key.namespace())
                                .addKeyValue("workload", key.name())
                                .log(
                                        "Cannot store the log of {} yet: {}",
                                        key,
                                        retry.failure().toString());
                    }
                });
    }

    AttemptId attemptId() {
        return new AttemptId(id, attempt.number());
    }
}
