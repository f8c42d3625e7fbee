/** Takes workloads from the queue, asks the scheduler, and records its decisions. */
@NullMarked
package dev.federation.server.core.placement;

import org.jspecify.annotations.NullMarked;
