/**
 * Service affinity: keeps the pods of one Service on the same values of chosen labels, across the fleet. A label is
 * read from the node, and then from its cluster.
 */
@NullMarked
package dev.federation.server.core.scheduling.affinity;

import org.jspecify.annotations.NullMarked;
