/**
 * A workload's life, as a pure function from state and event to state. These records are also its stored form.
 *
 * <pre>
 *            placed               all succeeded, or one failed
 *  queued ----------&gt; attempt RUN ----------------------------&gt; outcome
 *    ^                   |    ^
 *    |   refused, or not |    | kept
 *    |   started in time v    |          interrupted
 *    +-------------- WITHDRAW --------------------------------&gt; outcome
 *       withdrawn
 *
 *  deleted, moved, or to be run again: attempt REMOVE, until the member confirms
 * </pre>
 *
 * <p>What the ledger holds, what the queue is asked and what the agent is ordered all follow from the state, so a
 * restart has nothing to replay.
 */
@NullMarked
package dev.federation.server.core.workload;

import org.jspecify.annotations.NullMarked;
