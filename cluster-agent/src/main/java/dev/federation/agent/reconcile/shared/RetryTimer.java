package dev.federation.agent.reconcile.shared;

import dev.federation.agent.loop.AgentLoop;
import dev.federation.agent.loop.Backoff;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** Says when a piece of work may be tried again. */
public final class RetryTimer {
    private final AgentLoop loop;
    private final Runnable wake;
    private final Backoff backoff;
    private boolean due = true;
    private long timer;

    public RetryTimer(AgentLoop loop, Runnable wake) {
        this.loop = loop;
        this.wake = wake;
        this.backoff = new Backoff(Duration.ofMillis(40), Duration.ofSeconds(10), loop.random());
    }

    public boolean isDue() {
        return due;
    }

    /** The work has started. It is not due again until one of the other methods makes it so. */
    public void markStarted() {
        due = false;
        timer++;
    }

    public void dueNow() {
        due = true;
        timer++;
        backoff.reset();
    }

    /** Delays the next try after a failure. If the work fell due again while it ran, it stays due. */
    public void backOff(Duration atLeast) {
        if (!due) {
            dueAfter(Collections.max(List.of(atLeast, backoff.next())));
        }
    }

    public void dueAfter(Duration delay) {
        markStarted();
        long mine = timer;
        loop.postAfter(delay, () -> {
            if (timer == mine) {
                due = true;
                wake.run();
            }
        });
    }
}
