package dev.federation.agent.loop;

import java.time.Duration;
import java.time.Instant;
import java.util.random.RandomGenerator;

/** The one thread that owns all of an agent's state. Blocking work runs elsewhere, and posts its result back. */
public interface AgentLoop {
    /** Runs the task on the loop, after those posted before it. Any thread may call this; off the loop it may block. */
    void post(Runnable task);

    void postAfter(Duration delay, Runnable task);

    /** Runs a blocking task off the loop. The caller must limit how many such tasks run at once. */
    void offload(Runnable task);

    Instant now();

    /** For jitter. */
    RandomGenerator random();
}
