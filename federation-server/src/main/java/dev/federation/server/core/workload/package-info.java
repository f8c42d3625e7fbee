/**
 * A workload's state, as immutable records, and the events that can happen to it. Start at {@code Workload}. The
 * package {@code lifecycle} changes that state, and {@code demand} and {@code status} derive everything else from it.
 */
@NullMarked
package dev.federation.server.core.workload;

import org.jspecify.annotations.NullMarked;
