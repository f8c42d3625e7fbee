/**
 * What the steps of reconciling have in common: the order, the pass, the cluster, and what is remembered of an attempt.
 */
@NullMarked
package dev.federation.agent.reconcile.shared;

import org.jspecify.annotations.NullMarked;
