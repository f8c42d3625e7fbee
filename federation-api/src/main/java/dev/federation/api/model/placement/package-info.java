/** The Placement document: what a bundle says about where it should go. */
@NullMarked
package dev.federation.api.model.placement;

import org.jspecify.annotations.NullMarked;
