/** Keeps one reconciler for each attempt that the server has ordered, and decides which pass of it is due. */
@NullMarked
package dev.federation.agent.reconcile;

import org.jspecify.annotations.NullMarked;
