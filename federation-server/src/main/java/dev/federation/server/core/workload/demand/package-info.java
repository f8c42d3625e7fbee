/** What a workload asks of the scheduling queue, derived from its state. */
@NullMarked
package dev.federation.server.core.workload.demand;

import org.jspecify.annotations.NullMarked;
