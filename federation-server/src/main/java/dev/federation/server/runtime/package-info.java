/**
 * Runs the core: the loop that commits its decisions, the lease that picks the active server, and the connections to
 * agents.
 */
@NullMarked
package dev.federation.server.runtime;

import org.jspecify.annotations.NullMarked;
