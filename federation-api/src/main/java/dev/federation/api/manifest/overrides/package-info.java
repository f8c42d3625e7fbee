/** Applies a Placement's {@code overrides}, and validates the bundle that each cluster could get from them. */
@NullMarked
package dev.federation.api.manifest.overrides;

import org.jspecify.annotations.NullMarked;
