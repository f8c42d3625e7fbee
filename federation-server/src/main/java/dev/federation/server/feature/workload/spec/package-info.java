/** Turns a bundle into the {@code WorkloadSpec} that the core works with, and computes its digests. */
@NullMarked
package dev.federation.server.feature.workload.spec;

import org.jspecify.annotations.NullMarked;
