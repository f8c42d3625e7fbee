package dev.federation.lab.member;

import java.time.Duration;
import java.time.InstantSource;

/** A simulation's clock and its executor. Many members can share one. */
public interface Timeline extends InstantSource {
    /** Never runs the step within this call. Steps run one at a time, and those due together in the order given. */
    void after(Duration delay, Runnable step);
}
