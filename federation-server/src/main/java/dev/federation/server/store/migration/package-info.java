/** Rewrites the rows of release 0.1.0 in today's format, once, before the active server loads them. */
@NullMarked
package dev.federation.server.store.migration;

import org.jspecify.annotations.NullMarked;
