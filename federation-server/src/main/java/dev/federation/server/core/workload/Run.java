package dev.federation.server.core.workload;

import dev.federation.api.wire.RunnableStatus;

/** What is known of a Pod or Job in one cluster. */
public sealed interface Run {
    /** The number of the attempt that created it. */
    int attempt();

    /** It has been created, so its agent must never create it again. */
    record MayHaveStarted(int attempt) implements Run {}

    /** It has succeeded or failed. No later report changes the result. */
    record Finished(int attempt, RunnableStatus result) implements Run {}
}
