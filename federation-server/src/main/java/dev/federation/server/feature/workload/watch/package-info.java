/** Delivers committed changes to the requests that watch workloads or wait for one. */
@NullMarked
package dev.federation.server.feature.workload.watch;

import org.jspecify.annotations.NullMarked;
