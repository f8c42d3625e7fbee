/** What-if questions over REST: where a bundle would go, and why not elsewhere. */
@NullMarked
package dev.federation.server.feature.explain;

import org.jspecify.annotations.NullMarked;
