package dev.federation.server.core.workload;

/** Where a revision stands. It stays as it is once a later revision has come. */
public sealed interface RevisionPhase {
    /** It waits for room or for its checks, and no cluster has it. */
    record Pending() implements RevisionPhase {}

    record RollingOut() implements RevisionPhase {}

    /** It did not become available in some cluster, and goes to no further one. */
    record Halted(PendingReason why) implements RevisionPhase {}

    /** It has been available in all its clusters at once. */
    record Complete() implements RevisionPhase {}

    /**
     * It has succeeded, failed or been cancelled.
     *
     * @param wasSent whether it had gone to a cluster
     * @param reverting whether it was cancelled as an update, so that its clusters go back to the last good revision
     */
    record Ended(Outcome outcome, boolean wasSent, boolean reverting) implements RevisionPhase {}
}
