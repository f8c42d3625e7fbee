/** Finds the clusters that have the PVCs of a bundle, so that work goes to its data. */
@NullMarked
package dev.federation.server.core.scheduling.claims;

import org.jspecify.annotations.NullMarked;
