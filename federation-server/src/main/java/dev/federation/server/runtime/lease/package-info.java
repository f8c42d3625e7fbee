/** Which server is active, and the fence that keeps every other from writing. */
@NullMarked
package dev.federation.server.runtime.lease;

import org.jspecify.annotations.NullMarked;
