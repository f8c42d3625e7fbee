package dev.federation.api.rest;

import java.util.List;

/**
 * Where the draining of a cluster stands. Asking again is harmless, and shows what is left.
 *
 * @param moving the workloads that run there until their new copies are available
 * @param staying the workloads that are not moved
 */
public record Drain(String name, boolean cordoned, List<Entry> moving, List<Entry> staying) {
    /**
     * One workload.
     *
     * @param message what the workload waits for, or why it stays
     */
    public record Entry(String namespace, String name, String message) {}
}
