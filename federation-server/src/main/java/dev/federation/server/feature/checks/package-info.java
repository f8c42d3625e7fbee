/**
 * Checks, which must pass before a workload starts. This package defines, stores and runs them, outside the loop. Each
 * type of check has a package in {@code kind}, and {@code outgoing} has the HTTP client that they share. What a result
 * means for the workload is decided in {@code core.workload}.
 */
@NullMarked
package dev.federation.server.feature.checks;

import org.jspecify.annotations.NullMarked;
