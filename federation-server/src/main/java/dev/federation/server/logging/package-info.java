/** Logging from threads that must not wait for the console. */
@NullMarked
package dev.federation.server.logging;

import org.jspecify.annotations.NullMarked;
