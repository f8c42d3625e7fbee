/** Says, for one cluster at a time, whether a bundle fits and what rules out the rest. */
@NullMarked
package dev.federation.server.core.scheduling.explain;

import org.jspecify.annotations.NullMarked;
