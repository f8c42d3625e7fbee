package dev.federation.server.loop;

import dev.federation.server.audit.AuditedRequest;
import dev.federation.server.control.ControlPlane;
import dev.federation.server.lifecycle.WorkloadKey;
import dev.federation.server.problem.ApiProblem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The way to the control plane from any other thread. A turn takes all the calls that are ready: no timer batches. */
@Component
public final class Loop implements SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(Loop.class);
    private static final int MAX_WAITING_CALLS = 20_000;
    private static final int MAX_CALLS_PER_TURN = 2_000;
    private static final Duration RELOAD_PAUSE = Duration.ofSeconds(1);
    private static final Duration STOP_WITHIN = Duration.ofSeconds(10);

    private final BlockingQueue<Call<?>> inbox = new LinkedBlockingQueue<>(MAX_WAITING_CALLS);
    private final TurnRunner turns;
    private volatile @Nullable Thread thread;

    Loop(TurnRunner turns) {
        this.turns = turns;
    }

    /** Runs the work in a turn. Its result must be safe to read on another thread, and comes after the commit. */
    public <T> Mono<T> ask(Function<ControlPlane, T> work) {
        return submit(null, plane -> Optional.of(work.apply(plane)));
    }

    /** The same, for work on a workload that may be in the database only. */
    public <T> Mono<T> ask(WorkloadKey subject, Function<ControlPlane, T> work) {
        return submit(subject, plane -> Optional.of(work.apply(plane)));
    }

    public Mono<Void> tell(Consumer<ControlPlane> work) {
        return submit(null, plane -> {
            work.accept(plane);
            return Optional.empty();
        });
    }

    /** Calls are run in the order in which they are subscribed to. */
    private <T> Mono<T> submit(@Nullable WorkloadKey subject, Function<ControlPlane, Optional<T>> work) {
        return Mono.deferContextual(context -> {
            if (!isRunning()) {
                return Mono.error(stopping());
            }
            Call<T> call = new Call<>(subject, work);
            AuditedRequest.takenFrom(context).ifPresent(call::madeFor);
            return inbox.offer(call)
                    ? call.reply().publishOn(Schedulers.parallel())
                    : Mono.error(ApiProblem.unavailable(
                            "The server has " + MAX_WAITING_CALLS + " requests waiting already"));
        });
    }

    @Override
    public void start() {
        turns.load();
        Thread started = new Thread(this::run, "federation-loop");
        thread = started;
        started.start();
    }

    private void run() {
        List<Call<?>> calls = new ArrayList<>();
        while (isRunning()) {
            try {
                if (turns.isLoaded()) {
                    take(calls, turns.untilNextTurn());
                    turns.run(calls);
                } else {
                    take(calls, RELOAD_PAUSE);
                    turns.load();
                    LOG.info("Reloaded the fleet and its workloads from the database");
                    turns.run(calls);
                }
            } catch (InterruptedException e) {
                thread = null;
            } catch (RuntimeException e) {
                recover(calls, e);
            }
            calls.clear();
        }
        inbox.forEach(call -> call.fail(stopping()));
    }

    private void take(List<Call<?>> calls, Duration wait) throws InterruptedException {
        Call<?> first = inbox.poll(wait.toNanos(), TimeUnit.NANOSECONDS);
        if (first != null) {
            calls.add(first);
            inbox.drainTo(calls, MAX_CALLS_PER_TURN - 1);
        }
    }

    /** Memory may be ahead of the database, so nothing more is sent from it. */
    private void recover(List<Call<?>> calls, RuntimeException cause) {
        if (turns.isLoaded()) {
            LOG.error("A turn failed; reloading from the database", cause);
            turns.drop();
        } else {
            LOG.warn("Cannot reload from the database yet: {}", cause.toString());
        }
        ApiProblem problem = ApiProblem.unavailable("The server could not commit to its database. "
                + "The request may or may not have taken effect, and is safe to send again");
        calls.forEach(call -> call.fail(problem));
    }

    private static ApiProblem stopping() {
        return ApiProblem.unavailable("The server is shutting down");
    }

    @Override
    public void stop() {
        Thread running = thread;
        thread = null;
        if (running == null) {
            return;
        }
        // Wakes the loop without interrupting a commit. With a full inbox it is awake anyway.
        inbox.offer(new Call<>(null, plane -> Optional.empty()));
        try {
            running.join(STOP_WITHIN.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean isRunning() {
        return thread != null;
    }

    /** Starts before the web server takes requests, and stops after it has finished them. */
    @Override
    public int getPhase() {
        return WebServerApplicationContext.START_STOP_LIFECYCLE_PHASE - 1;
    }
}
