package dev.federation.server.log;

import dev.federation.server.lifecycle.Attempt;
import dev.federation.server.lifecycle.Views;
import dev.federation.server.lifecycle.Workload;

/**
 * Where a workload's stored log begins and ends. A line's number is how many came before it, in any run.
 *
 * @param revision the one that the attempt was running when the log was last written
 * @param runLine the first of this run
 * @param firstLine the first that is still kept
 */
record Head(
        int attempt,
        int revision,
        long epoch,
        boolean complete,
        long runLine,
        long firstLine,
        long endLine,
        long endByte) {
    /** A new revision that follows a finished one in the same attempt is a new run. */
    boolean isOf(Attempt current) {
        return attempt == current.number()
                && (!complete || revision == current.order().revision().number());
    }

    /** Whether it is the log of the workload's latest run. */
    boolean isShownFor(Workload workload) {
        return Views.shown(workload).stream().anyMatch(this::isOf)
                && (!complete || workload.outcome() != null || workload.deleting());
    }
}
