package dev.federation.agent.loop;

import java.time.Duration;
import java.time.Instant;
import java.util.random.RandomGenerator;

/** One thread owns all of an agent's state. Whatever blocks runs elsewhere, and posts its result back. */
public interface AgentLoop {
    /** Runs the task on the loop, after those posted before it. Any other thread may call this, and may block. */
    void post(Runnable task);

    void postAfter(Duration delay, Runnable task);

    /** Runs a blocking task off the loop. The caller bounds how many there are. */
    void offload(Runnable task);

    Instant now();

    /** For jitter. */
    RandomGenerator random();
}
