/**
 * One package for each thing that the server offers, with its routes, its tables and its part in the loop. No other
 * layer depends on a feature.
 */
@NullMarked
package dev.federation.server.feature;

import org.jspecify.annotations.NullMarked;
