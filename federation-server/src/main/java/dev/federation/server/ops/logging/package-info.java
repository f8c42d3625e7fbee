/** Logging from threads that must not wait for the console. */
@NullMarked
package dev.federation.server.ops.logging;

import org.jspecify.annotations.NullMarked;
