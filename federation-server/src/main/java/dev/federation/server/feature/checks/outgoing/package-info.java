/** Calls to hosts outside the fleet, within the operator's limits, and the workload's text that goes into them. */
@NullMarked
package dev.federation.server.feature.checks.outgoing;

import org.jspecify.annotations.NullMarked;
