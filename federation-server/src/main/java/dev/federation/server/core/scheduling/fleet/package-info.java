/** A cluster and a request for one, as the scheduler sees them. */
@NullMarked
package dev.federation.server.core.scheduling.fleet;

import org.jspecify.annotations.NullMarked;
