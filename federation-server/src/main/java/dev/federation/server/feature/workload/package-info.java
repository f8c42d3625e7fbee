/** Workloads over REST: submitting, reading, watching and waiting, and their storage. */
@NullMarked
package dev.federation.server.feature.workload;

import org.jspecify.annotations.NullMarked;
