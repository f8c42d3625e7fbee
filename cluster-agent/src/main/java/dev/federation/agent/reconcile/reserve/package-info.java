/** Holds room for a candidate with stand-in pods, and hands that room over to its real pods. */
@NullMarked
package dev.federation.agent.reconcile.reserve;

import org.jspecify.annotations.NullMarked;
