/**
 * The agent protocol: JSON text messages on one WebSocket, which the agent dials.
 *
 * <pre>
 * agent                                server
 *   Hello                      -&gt;
 *                              &lt;-   Welcome (or Refused), an order for each attempt there, OrdersComplete
 *   SnapshotChunk ... (last)   -&gt;   the cluster is Ready
 *   Delta 1, Delta 2 ...       -&gt;   facts and reports, in the order in which they happened
 *                              &lt;-   Reserve, Allow, Run, Withdraw, Remove, Stored
 *   Heartbeat                  -&gt;
 *                              &lt;-   HeartbeatAck, with the number of the last commit. One also precedes orders
 * </pre>
 *
 * <p>Nothing is replayed. After a gap or a lost connection, both sides state everything again.
 */
@NullMarked
package dev.federation.api.wire;

import org.jspecify.annotations.NullMarked;
