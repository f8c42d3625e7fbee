package dev.federation.server.feature.checks.kind;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import reactor.core.Disposable;
import reactor.test.scheduler.VirtualTimeScheduler;

/** Virtual time for checks that make real calls, so that a test cannot know when the next pause begins. */
public final class PauseAwareScheduler extends VirtualTimeScheduler {
    private final BlockingQueue<Duration> begun = new LinkedBlockingQueue<>();

    public PauseAwareScheduler(Instant start) {
        super(false);
        advanceTimeTo(start);
    }

    @Override
    public Disposable schedule(Runnable task, long delay, TimeUnit unit) {
        Disposable scheduled = super.schedule(task, delay, unit);
        begun.add(Duration.ofNanos(unit.toNanos(delay)));
        return scheduled;
    }

    /** Awaits the next pause, lets it pass, and says how long it was. */
    public Duration skip() throws InterruptedException {
        Duration pause = begun.poll(30, TimeUnit.SECONDS);
        assertThat(pause).as("a pause").isNotNull();
        advanceTimeBy(pause);
        return pause;
    }
}
