package dev.federation.lab.simulation;

import java.util.Random;

/** Delays steps, and keeps them in order. */
final class Pipe {
    private final Clock clock;
    private final Random random;
    private final int jitterMillis;
    private long freeAtMillis;

    Pipe(Simulation world, int jitterMillis) {
        this.clock = world.clock;
        this.random = world.random;
        this.jitterMillis = jitterMillis;
    }

    void put(Runnable step) {
        stall(random.nextInt(jitterMillis + 1));
        clock.after(freeAtMillis - clock.elapsedMillis(), step);
    }

    /** Holds back what is put from now on. */
    void stall(long millis) {
        freeAtMillis = Math.max(freeAtMillis, clock.elapsedMillis() + millis);
    }
}
