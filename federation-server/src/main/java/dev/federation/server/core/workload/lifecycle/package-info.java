/** Every change to a workload, as a pure function of its state and an event. Start at {@code Reconciler}. */
@NullMarked
package dev.federation.server.core.workload.lifecycle;

import org.jspecify.annotations.NullMarked;
