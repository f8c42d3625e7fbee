package dev.federation.agent.delegation;

import dev.federation.agent.loop.Backoff;
import dev.federation.agent.loop.Loop;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** Says when a piece of work may be tried again. */
final class Retry {
    private final Loop loop;
    private final Runnable wake;
    private final Backoff backoff;
    private boolean due = true;
    private long timer;

    Retry(Loop loop, Runnable wake) {
        this.loop = loop;
        this.wake = wake;
        this.backoff = new Backoff(Duration.ofMillis(40), Duration.ofSeconds(10), loop.random());
    }

    boolean isDue() {
        return due;
    }

    /** The work begins, and is not due again until something says so. */
    void take() {
        due = false;
        timer++;
    }

    void now() {
        due = true;
        timer++;
        backoff.reset();
    }

    /** After a failure. If the work fell due again while it ran, it stays due. */
    void later(Duration atLeast) {
        if (!due) {
            after(Collections.max(List.of(atLeast, backoff.next())));
        }
    }

    void after(Duration delay) {
        take();
        long mine = timer;
        loop.postAfter(delay, () -> {
            if (timer == mine) {
                due = true;
                wake.run();
            }
        });
    }
}
