/** Cleans objects that were exported from a cluster, so that another cluster accepts them. */
@NullMarked
package dev.federation.api.manifest.export;

import org.jspecify.annotations.NullMarked;
