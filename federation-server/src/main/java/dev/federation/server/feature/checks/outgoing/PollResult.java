package dev.federation.server.feature.checks.outgoing;

import dev.federation.server.core.workload.CheckResult;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * The outcome of one call, for a check that calls until it has an answer.
 *
 * @param pause the time until the next call, or null if this call was the last
 */
public record PollResult(CheckResult result, @Nullable Duration pause) {
    public static PollResult last(CheckResult result) {
        return new PollResult(result, null);
    }

    public static PollResult again(String why, Duration pause) {
        return new PollResult(CheckResult.pending(why), pause);
    }

    /** Makes calls, numbered from 0, until one says that it was the last. A result that repeats is emitted once. */
    public static Flux<CheckResult> poll(Scheduler time, LongFunction<Mono<PollResult>> calls) {
        return Flux.defer(() -> {
                    AtomicLong callsMade = new AtomicLong();
                    Mono<PollResult> next = Mono.defer(() -> calls.apply(callsMade.getAndIncrement()));
                    return next.expand(previous -> previous.pause == null
                            ? Mono.empty()
                            : Mono.delay(previous.pause, time).then(next));
                })
                .map(PollResult::result)
                .distinctUntilChanged()
                .onErrorResume(
                        Placeholder.Unfilled.class,
                        unfilled -> Mono.just(CheckResult.failed(String.valueOf(unfilled.getMessage()), "")));
    }

    public static Instant now(Scheduler time) {
        return Instant.ofEpochMilli(time.now(TimeUnit.MILLISECONDS));
    }
}
