/** What each namespace uses of the fleet, and whether it can afford more. */
@NullMarked
package dev.federation.server.core.scheduling.quota;

import org.jspecify.annotations.NullMarked;
