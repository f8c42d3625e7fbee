/**
 * What the {@code http} and {@code prometheus} checks share: calls to hosts outside the fleet, within the operator's
 * limits, and the placeholders that put a workload's text into those calls.
 */
@NullMarked
package dev.federation.server.feature.checks.outgoing;

import org.jspecify.annotations.NullMarked;
