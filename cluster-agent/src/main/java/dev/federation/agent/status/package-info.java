/** Computes a runnable's status, as pure functions of what was observed. */
@NullMarked
package dev.federation.agent.status;

import org.jspecify.annotations.NullMarked;
