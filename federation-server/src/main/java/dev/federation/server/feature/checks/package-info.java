/**
 * The permit's edges: the routes that define and answer checks, their storage, and the asking, which happens outside
 * the loop. What an answer means is decided in {@code lifecycle}.
 */
@NullMarked
package dev.federation.server.feature.checks;

import org.jspecify.annotations.NullMarked;
