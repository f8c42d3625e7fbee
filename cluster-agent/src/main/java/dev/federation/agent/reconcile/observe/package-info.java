/** Gathers what an attempt's status is computed from, and remembers what the cluster forgets. */
@NullMarked
package dev.federation.agent.reconcile.observe;

import org.jspecify.annotations.NullMarked;
