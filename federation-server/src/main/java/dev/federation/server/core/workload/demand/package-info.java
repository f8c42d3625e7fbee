/** What a workload asks of the queue, the ledger and its checks, derived from its state. */
@NullMarked
package dev.federation.server.core.workload.demand;

import org.jspecify.annotations.NullMarked;
