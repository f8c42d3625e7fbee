/** Puts back the objects of a long-running workload that someone has deleted or edited in the cluster. */
@NullMarked
package dev.federation.agent.reconcile.repair;

import org.jspecify.annotations.NullMarked;
