/** Stores the members' snapshots in the background, so that a restarted server can answer reads at once. */
@NullMarked
package dev.federation.server.feature.snapshot;

import org.jspecify.annotations.NullMarked;
