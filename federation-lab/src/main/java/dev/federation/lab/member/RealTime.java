package dev.federation.lab.member;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** The wall clock, and one thread. A step that throws is logged, and the others go on. */
public final class RealTime implements Timeline, AutoCloseable {
    private final Scheduler thread = Schedulers.newSingle("simulation");

    @Override
    public Instant instant() {
        return Instant.now();
    }

    @Override
    public synchronized void after(Duration delay, Runnable step) {
        if (!thread.isDisposed()) {
            thread.schedule(step, delay.toNanos(), TimeUnit.NANOSECONDS);
        }
    }

    @Override
    public synchronized void close() {
        thread.dispose();
    }
}
