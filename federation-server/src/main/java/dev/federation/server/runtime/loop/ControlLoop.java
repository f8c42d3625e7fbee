package dev.federation.server.runtime.loop;

import dev.federation.server.core.engine.ControlPlane;
import dev.federation.server.core.workload.WorkloadKey;
import dev.federation.server.http.audit.AuditedRequest;
import dev.federation.server.http.problem.ApiProblem;
import dev.federation.server.runtime.lease.Lease;
import dev.federation.server.store.database.DatabaseFault;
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
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * The thread that owns the control plane, and the queue through which other threads call it. A turn takes the calls
 * that are waiting, and never waits for more.
 */
@Component
public final class ControlLoop implements SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(ControlLoop.class);
    private static final int MAX_WAITING_CALLS = 20_000;
    private static final int MAX_CALLS_PER_TURN = 2_000;
    private static final Duration RELOAD_PAUSE = Duration.ofSeconds(1);
    private static final Duration STOP_WITHIN = Duration.ofSeconds(10);

    private final BlockingQueue<LoopCall<?>> inbox = new LinkedBlockingQueue<>(MAX_WAITING_CALLS);
    private final PostgresTurnRunner turns;
    private final Lease lease;
    private volatile @Nullable Thread thread;

    ControlLoop(PostgresTurnRunner turns, Lease lease) {
        this.turns = turns;
        this.lease = lease;
        lease.onChange(leadership -> wake());
    }

    /** Whether this server is running and holds the lease. Otherwise every call is refused. */
    public boolean isActive() {
        return isRunning() && lease.isHeld();
    }

    /** Runs the work in a turn. Its result must be safe to read on another thread, and comes after the commit. */
    public <T> Mono<T> ask(Function<ControlPlane, T> work) {
        return submit(null, plane -> Optional.of(work.apply(plane)));
    }

    /** Like {@link #ask(Function)}, but first loads the subject from the database if it is not in memory. */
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
            LoopCall<T> call = new LoopCall<>(subject, work);
            AuditedRequest.claimForLoop(context).ifPresent(call::madeFor);
            return inbox.offer(call)
                    ? call.reply().publishOn(Schedulers.parallel())
                    : Mono.error(ApiProblem.unavailable(
                            "The server has " + MAX_WAITING_CALLS + " requests waiting already"));
        });
    }

    @Override
    public void start() {
        if (lease.isHeld()) {
            turns.load();
            // The load may have set workloads aside, which a turn has to store.
            wake();
        }
        Thread started = new Thread(this::run, "federation-loop");
        thread = started;
        started.start();
    }

    private void run() {
        List<LoopCall<?>> calls = new ArrayList<>();
        while (isRunning()) {
            try {
                take(calls, turns.isLoaded() ? turns.untilNextTurn() : RELOAD_PAUSE);
                turn(calls);
            } catch (InterruptedException e) {
                thread = null;
            } catch (RuntimeException | Error e) {
                recover(calls, e);
            }
            calls.clear();
        }
        inbox.forEach(call -> call.fail(stopping()));
        turns.standBy();
    }

    private void turn(List<LoopCall<?>> calls) {
        if (!turns.isCurrent()) {
            if (turns.isLoaded() || !lease.isHeld()) {
                turns.standBy();
            }
            if (!lease.isHeld()) {
                calls.forEach(call -> call.fail(lease.refusal()));
                return;
            }
            turns.load();
            LOG.info("Loaded the fleet and its workloads from the database");
        }
        turns.run(calls);
    }

    private void take(List<LoopCall<?>> calls, Duration wait) throws InterruptedException {
        LoopCall<?> first = inbox.poll(wait.toNanos(), TimeUnit.NANOSECONDS);
        if (first != null) {
            calls.add(first);
            inbox.drainTo(calls, MAX_CALLS_PER_TURN - 1);
        }
    }

    /** After a failed turn, memory may be ahead of the database, so the control plane is dropped and reloaded. */
    private void recover(List<LoopCall<?>> calls, Throwable cause) {
        Optional<DatabaseFault> fault = DatabaseFault.of(cause);
        if (turns.isLoaded()) {
            if (fault.filter(DatabaseFault::refusesWrites).isEmpty()) {
                LOG.error("A turn failed; reloading from the database", cause);
            }
            turns.drop(cause);
        } else if (!DatabaseFault.isReported(cause)) {
            LOG.warn("Cannot reload from the database yet: {}", cause.toString());
        }
        ApiProblem problem = ApiProblem.unavailable("The server could not commit to its database"
                + fault.map(known -> ", since " + known.message()).orElse("")
                + ". The request may or may not have taken effect, and is safe to send again");
        calls.forEach(call -> call.fail(problem));
    }

    private static ApiProblem stopping() {
        return ApiProblem.unavailable("The server is shutting down");
    }

    /** Runs as soon as a shutdown begins, so that a standby takes over while this server finishes its requests. */
    @EventListener(ContextClosedEvent.class)
    @Override
    public void stop() {
        Thread running = thread;
        thread = null;
        if (running == null) {
            return;
        }
        wake();
        try {
            running.join(STOP_WITHIN.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        lease.resign();
    }

    /** Queues an empty call, because an interrupt could break a commit. If the inbox is full, the thread is awake. */
    private void wake() {
        inbox.offer(new LoopCall<>(null, plane -> Optional.empty()));
    }

    @Override
    public boolean isRunning() {
        return thread != null;
    }

    /** Starts before the web server takes requests. */
    @Override
    public int getPhase() {
        return WebServerApplicationContext.START_STOP_LIFECYCLE_PHASE - 1;
    }
}
