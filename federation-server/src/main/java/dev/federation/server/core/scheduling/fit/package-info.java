/**
 * Assumes pods on the nodes of one cluster: briefly, to see whether a bundle fits, or in the ledger until they are
 * bound.
 */
@NullMarked
package dev.federation.server.core.scheduling.fit;

import org.jspecify.annotations.NullMarked;
