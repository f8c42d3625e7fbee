/** Creates and updates a revision's objects in the cluster, within the limits that its owner has set. */
@NullMarked
package dev.federation.agent.reconcile.apply;

import org.jspecify.annotations.NullMarked;
