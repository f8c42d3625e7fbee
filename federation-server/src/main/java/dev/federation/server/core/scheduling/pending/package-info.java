/** A revision that is looking for clusters, with the copies that its workload already has. */
@NullMarked
package dev.federation.server.core.scheduling.pending;

import org.jspecify.annotations.NullMarked;
