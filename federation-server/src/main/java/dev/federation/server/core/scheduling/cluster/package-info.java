/** A member cluster as the scheduler sees it, and what the fleet's admin has set for clusters and namespaces. */
@NullMarked
package dev.federation.server.core.scheduling.cluster;

import org.jspecify.annotations.NullMarked;
