/** Decides which server is active, and keeps every other server from writing. */
@NullMarked
package dev.federation.server.runtime.lease;

import org.jspecify.annotations.NullMarked;
